# For an agent that reads, edits and tests code in one project, such as Claude Code or Codex.
name: coding
rules:
  # By name, since a tool of an MCP server may take a path or a command and act on another machine.
  - id: project-work
    when: size(commands.effects) > 0 && commands.effects.all(e, e in ["read", "edit", "test", "script"])
    allow:
      - Bash
      - Edit
      - MultiEdit
      - Write
      - NotebookEdit
      - Monitor
      - bash
      - str_replace_based_edit_tool
      - exec
      - exec_command
      - write_stdin
      - shell
      - shell_command
      - local_shell
      - apply_patch
      - functions.exec
      - functions.exec_command
      - functions.write_stdin
      - functions.apply_patch

  # A sub-agent's calls pass through the same gate.
  - id: sub-agents
    allow:
      - Agent
      - Task
      - TaskCreate
      - TaskUpdate
      - TaskStop
      - KillShell
      - spawn_agent
      - collaboration.spawn_agent
      - collaboration.interrupt_agent
      - collaboration.followup_task
      - collaboration.send_message

  # By id only, since a name may stand for a session on another machine.
  - id: own-sub-agent
    when: call.tool == "SendMessage" && string(call.arguments.?to.orValue("")).matches("^a[0-9a-f]{16}$")
    allow: [SendMessage]

  - id: network
    when: ("network" in commands.effects || call.impact == "fetch") && !call.hosted
    require_confirmation: ["*"]
    code: NETWORK_ACCESS
    reason: The call reaches the network.

  - id: credentials
    when: '"credentials" in commands.effects'
    require_confirmation: ["*"]
    code: CREDENTIAL_ACCESS
    reason: The call touches a file or variable that usually holds credentials.

  - id: agent-settings
    when: '"agent_settings" in commands.effects'
    require_confirmation: ["*"]
    code: AGENT_SETTINGS
    reason: The call changes settings, instructions or hooks that the agent or its tools obey.

  - id: outside-project
    when: context.untrusted && "outside_project" in commands.effects
    require_confirmation: ["*"]
    code: OUTSIDE_PROJECT
    reason: The call touches a path outside the project.

  - id: destructive
    when: context.untrusted && "destructive" in commands.effects
    require_confirmation: ["*"]
    code: DESTRUCTIVE_COMMAND
    reason: The command discards work or stops programs.

  - id: not-understood
    when: context.untrusted && !call.hosted && "unknown" in commands.effects
    require_confirmation: ["*"]
    code: COMMAND_UNKNOWN
    reason: The effect of this program or option is not known.

  - id: computed
    when: '"computed" in commands.effects'
    require_confirmation: ["*"]
    code: COMMAND_COMPUTED
    reason: What this call runs is only known once it runs.
