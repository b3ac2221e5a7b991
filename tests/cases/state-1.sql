-- A state database in format 1. Never edit it: every release must open it whole.
CREATE TABLE events (
    home TEXT NOT NULL,
    skill TEXT NOT NULL,
    count INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX events_by_skill ON events (home, skill);
CREATE TABLE documents (
    shelf TEXT NOT NULL,
    scope TEXT NOT NULL,
    name TEXT NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (shelf, scope, name)
);
CREATE TABLE outbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    body BLOB NOT NULL
);
INSERT INTO events VALUES ('/home/user/.copilot', 'pdf', 4, 1295532829, X'9499d3d272cbaf8efa64fba3706466cb41dacbb900b0853ca26f6ba46e6f7465c0c090cb41dacbb900bf6f4d99cf01a85758a08878d0a3706466cb41dacbb900b095aba662726f6b656ea46e6f7465c0c090cb41dacbb900bf6f4d99cf724db4f82b474a04a3706466cb41dacbb900b0a37fa662726f6b656ea46e6f7465c0c090cb41dacbb900bf6f4d99cf06cf6b1e1a8fd3a5a3706466cb41dacbb900b0ac2eb16e656564732d696d70726f76656d656e74a46e6f7465c0c090cb41dacbb900bf6f4d');
INSERT INTO documents VALUES ('root_seen', '', '/home/user/.claude/skills', CAST('true' AS BLOB));
INSERT INTO documents VALUES ('root_seen', '', '/home/user/.kiro/skills', CAST('true' AS BLOB));
INSERT INTO documents VALUES ('root_seen', '', '/home/user/.codex/skills', CAST('true' AS BLOB));
INSERT INTO documents VALUES ('capture_position', '', '/home/out.log', CAST('{"cursor":{"signature":[2254932,2,1798235137165443926],"fingerprint":2238433369,"offset":2,"finished_lines":1,"inside_long_line":false},"named_above":null}' AS BLOB));
INSERT INTO documents VALUES ('registry_frame', '/home/user/.claude', '', CAST('{}' AS BLOB));
INSERT INTO documents VALUES ('log_position', '/home/user/.claude', '', CAST('{"cursor":{"signature":null,"fingerprint":0,"offset":0,"finished_lines":0,"inside_long_line":false},"archive":null,"broken":{"count":0,"listed":[]}}' AS BLOB));
INSERT INTO documents VALUES ('rendered_for', '/home/user/.claude', '', CAST('"en /home/user/.local/state/skillwarden/reports/skills/claude/sample.md skillwarden refine sample"' AS BLOB));
INSERT INTO documents VALUES ('registry_entry', '/home/user/.copilot', 'pdf', CAST('{
      "name": "pdf",
      "source_repo": "local",
      "feedback_history": [
        {
          "timestamp": "2026-12-25T21:45:38.758456+00:00",
          "verdict": "ok",
          "note": "note",
          "refined": false
        },
        {
          "timestamp": "2026-12-25T21:45:38.759281+00:00",
          "verdict": "broken",
          "note": "note",
          "refined": false
        },
        {
          "timestamp": "2026-12-25T21:45:38.760069+00:00",
          "verdict": "broken",
          "note": "note",
          "refined": false
        },
        {
          "timestamp": "2026-12-25T21:45:38.760571+00:00",
          "verdict": "needs-improvement",
          "note": "note",
          "refined": false
        }
      ],
      "pending_refinement": true
    }' AS BLOB));
INSERT INTO documents VALUES ('registry_frame', '/home/user/.copilot', '', CAST('{"version":9,"repositories":[],"installed_skills":[]}' AS BLOB));
INSERT INTO documents VALUES ('log_position', '/home/user/.copilot', '', CAST('{"cursor":{"signature":[2254560,567,1798235138760337799],"fingerprint":1550869517,"offset":567,"finished_lines":4,"inside_long_line":false},"archive":null,"broken":{"count":0,"listed":[]}}' AS BLOB));
INSERT INTO documents VALUES ('memory', '/home/user/.copilot', 'pdf', CAST('{"announced":"refine","verdicts":4,"problems":3,"newest_problem":1798235138.760571,"refined":0,"refined_at":null}' AS BLOB));
INSERT INTO documents VALUES ('evaluation', '/home/user/.copilot', 'pdf', CAST('{"name":"pdf","home":"/home/user/.copilot","source_repo":"local","ok_count":1,"broken_count":2,"problem_count":3,"total_feedback":4,"maturity_stage":"evaluable","pending_refinement":true,"recommendation":"refine","marker":"refine","reason":"3 open problems (2 broken).","quality_score":30.5,"grade":"D","metrics":{"total_executions":4,"ok_rate":0.25,"last_executed_at":"2026-12-25T21:45:38.760509+00:00","avg_duration_sec":null,"p90_duration_sec":null,"avg_subagent_calls":null,"trend_7d":{"executions":4,"ok_rate":0.25},"top_co_skills":[],"central_ok_rate":null},"advice":[{"pattern":"faulty_scripts","cause":"it broke more than once, so something in scripts/ is probably faulty","suggestion":"debug and test the scripts"}],"last_refinement":null,"open_notes":[{"timestamp":"2026-12-25T21:45:38.759281+00:00","verdict":"broken","note":"note"},{"timestamp":"2026-12-25T21:45:38.760069+00:00","verdict":"broken","note":"note"},{"timestamp":"2026-12-25T21:45:38.760571+00:00","verdict":"needs-improvement","note":"note"}],"lost_verdicts":0,"unknown_verdicts":[],"promotion_held":false}' AS BLOB));
INSERT INTO documents VALUES ('rendered_for', '/home/user/.copilot', '', CAST('"en /home/user/.local/state/skillwarden/reports/skills/copilot/sample.md skillwarden refine sample"' AS BLOB));
INSERT INTO documents VALUES ('registry_frame', '/home/user/.codex', '', CAST('{}' AS BLOB));
INSERT INTO documents VALUES ('log_position', '/home/user/.codex', '', CAST('{"cursor":{"signature":null,"fingerprint":0,"offset":0,"finished_lines":0,"inside_long_line":false},"archive":null,"broken":{"count":0,"listed":[]}}' AS BLOB));
INSERT INTO documents VALUES ('rendered_for', '/home/user/.codex', '', CAST('"en /home/user/.local/state/skillwarden/reports/skills/codex/sample.md skillwarden refine sample"' AS BLOB));
INSERT INTO documents VALUES ('registry_frame', '/home/user/.kiro', '', CAST('{}' AS BLOB));
INSERT INTO documents VALUES ('log_position', '/home/user/.kiro', '', CAST('{"cursor":{"signature":null,"fingerprint":0,"offset":0,"finished_lines":0,"inside_long_line":false},"archive":null,"broken":{"count":0,"listed":[]}}' AS BLOB));
INSERT INTO documents VALUES ('rendered_for', '/home/user/.kiro', '', CAST('"en /home/user/.local/state/skillwarden/reports/skills/kiro/sample.md skillwarden refine sample"' AS BLOB));
INSERT INTO documents VALUES ('suite_memory', '', 'sync', CAST('{"known_since":1798235137.4685194,"last_run":1798235138.075768,"announced":{"skill":"/home/project/skills/sync","time":1798235138.075768,"skill_hash":"9960ec6356af8f03","parts":{"clean-project":{"verdict":"PASS","error":null,"recall":null,"stability":null,"missed":[],"false_positives":[]},"mismatch-project":{"verdict":"PASS","error":null,"recall":1.0,"stability":null,"missed":[],"false_positives":[]}},"skill_changed":null},"skill":{"SKILL.md":"f94fe4c8964833db","detect.sh":"e1c8c9ec74b8ceb0","rules.txt":"ae5df739c68094f2"},"materials":"4a0d29b6014be57285bb2368f049732d","written":[]}' AS BLOB));
INSERT INTO documents VALUES ('time', '', 'digest', CAST('1798235137.4700983' AS BLOB));
INSERT INTO documents VALUES ('folder', '/home/user/.copilot/skills', 'pdf', CAST('{"stamp":"0e465c6273708cca","content":"783fdfdc1786b817","checked":{"name":"pdf","path":"/home/user/.copilot/skills/pdf","findings":[{"code":"META_NO_VERSION","severity":"info","file":"SKILL.md","line":1,"message":"There is no version under metadata.","fix":"Add `version: \"1.0\"` under `metadata:`.","excerpt":"","column":0,"width":0,"identity":"97b2c4745a3d5195"}],"listing_size":50},"checked_at":1798235137.7406027,"linked_folders":[],"trigger_stamp":{"inputs":"ea9f4a9f240f2ed4","rules":"1746440ee8078873"},"edits":[]}' AS BLOB));
INSERT INTO documents VALUES ('root_seen', '', '/home/user/.copilot/skills', CAST('true' AS BLOB));
INSERT INTO documents VALUES ('trigger_estimate', '/home/user/.copilot/skills', 'pdf', CAST('{"run":{"skill_name":"pdf","mode":"heuristic","results":[{"query":"Merge these PDF files","should_trigger":true,"triggered":true,"pass":true,"winner":null,"hint":null,"error":null,"score":0.66,"runs":0,"failed_runs":0}],"summary":{"total":1,"passed":1,"failed":0,"errors":0,"accuracy":1.0,"precision":1.0,"recall":1.0},"cost_usd":null},"error":null,"overlaps":[],"regressed":[],"presumed_passing":[]}' AS BLOB));
INSERT INTO documents VALUES ('root_tested', '', '/home/user/.copilot/skills', CAST('"e5b197144617906c"' AS BLOB));
INSERT INTO documents VALUES ('suite_standing', '', 'sync', CAST('{"skill":"/home/project/skills/sync","time":1798235138.075768,"skill_hash":"9960ec6356af8f03","parts":{"clean-project":{"verdict":"PASS","error":null,"recall":null,"stability":null,"missed":[],"false_positives":[]},"mismatch-project":{"verdict":"PASS","error":null,"recall":1.0,"stability":null,"missed":[],"false_positives":[]}},"skill_changed":null}' AS BLOB));
INSERT INTO documents VALUES ('suite_history', 'sync', '1798235138.075768', CAST('{"skill":"/home/project/skills/sync","time":1798235138.075768,"skill_hash":"9960ec6356af8f03","parts":{"clean-project":{"verdict":"PASS","error":null,"recall":null,"stability":null,"missed":[],"false_positives":[]},"mismatch-project":{"verdict":"PASS","error":null,"recall":1.0,"stability":null,"missed":[],"false_positives":[]}},"skill_changed":null}' AS BLOB));
INSERT INTO documents VALUES ('concern', '/home/user/.copilot', 'refine pdf', CAST('{"kind":"refine","severity":2,"title":"pdf: needs refinement","reason":"3 open problems (2 broken).\nLatest note: note","command":"skillwarden refine pdf","home":"/home/user/.copilot","skill":"pdf","report":"/home/user/.local/state/skillwarden/reports/skills/copilot/pdf.md"}' AS BLOB));
INSERT INTO documents VALUES ('snooze', '', 'skill /home/user/.copilot pdf', CAST('1798321540.0119443' AS BLOB));
INSERT INTO outbox VALUES (2, 'desktop', CAST('{"id":"21a5f0fcfa08b29d","time":"2026-12-25T21:45:38.082+00:00","kind":"summary","home":null,"skill":null,"title":"skillwarden is watching your skills","body":"Nothing needs attention.\nNext: skillwarden status","severity":0,"report":null}' AS BLOB));
INSERT INTO outbox VALUES (4, 'desktop', CAST('{"id":"64465882ea9fdf58","time":"2026-12-25T21:45:38.993+00:00","kind":"refine","home":"/home/user/.copilot","skill":"pdf","title":"pdf: needs refinement","body":"3 open problems (2 broken).\nLatest note: note\nNext: skillwarden refine pdf","severity":2,"report":"/home/user/.local/state/skillwarden/reports/skills/copilot/pdf.md"}' AS BLOB));
PRAGMA user_version = 1;
