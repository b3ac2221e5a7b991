"""OpenCode has no command hooks, so a plugin runs the command and shows its line as a toast."""

import json

from ..integration import Integration

_PLUGIN = """\
// Written by `skillwarden integrate`. `skillwarden integrate --remove` takes it away.
const command = COMMAND;

export const Skillwarden = async ({ $, client, directory }) => {
  const announce = async () => {
    const output = await $`sh -c ${command} < /dev/null`.cwd(directory).nothrow().text();
    const body = { message: output.trim(), variant: "warning", duration: 15000 };
    if (body.message) await client.tui.showToast({ body });
  };
  return {
    event: async ({ event }) => {
      // Nothing waits for it, and a subagent's session is no start.
      const isStart = event.type === "session.created" && !event.properties.info.parentID;
      if (isStart) announce().catch(() => {});
    },
  };
};
"""

INTEGRATION = Integration(
    hook_file="plugins/skillwarden.js",
    hook_text=lambda command: _PLUGIN.replace("COMMAND", json.dumps(command)),
    output=lambda for_person, _: for_person,
)
