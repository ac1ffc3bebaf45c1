"""A Harbor agent that runs one shell command in place of a model, and logs it with Harbor's own ATIF classes."""

from harbor.agents.installed.base import BaseInstalledAgent
from harbor.agents.installed.claude_code import ClaudeCode
from harbor.models.trajectories import Trajectory


class ScriptedAgent(BaseInstalledAgent):
    # From these Harbor works out the model's host, as it does for Claude Code.
    MODEL_CONNECTION = ClaudeCode.MODEL_CONNECTION
    resolve_model_connection_config = ClaudeCode.resolve_model_connection_config

    @staticmethod
    def name():
        return "scripted"

    async def install(self, environment):
        pass

    async def run(self, instruction, environment, context):
        command = self.extra_env["SCRIPT"]
        call = {"tool_call_id": "1", "function_name": "bash", "arguments": {"command": command}}
        steps = [
            {"step_id": 1, "source": "user", "message": instruction},
            {"step_id": 2, "source": "agent", "message": "", "tool_calls": [call]},
            {"step_id": 3, "source": "agent", "message": "Done."},
        ]
        trajectory = Trajectory(agent={"name": self.name(), "version": "1"}, steps=steps)
        (self.logs_dir / "trajectory.json").write_text(trajectory.model_dump_json(exclude_none=True))
        context.n_input_tokens, context.n_output_tokens = 100, 10
        await self.exec_as_agent(environment, command)
