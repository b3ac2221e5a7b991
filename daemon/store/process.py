"""The concerns about the running process itself. They mean nothing once it has stopped."""

from .concerns import Topic

CONFIG_REJECTED = Topic("config")
PROJECTS_REJECTED = Topic("workspaces")
OUT_OF_WATCHES = Topic("watches")
RUNNING_TOPICS = (CONFIG_REJECTED, PROJECTS_REJECTED, OUT_OF_WATCHES)
