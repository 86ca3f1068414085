# For assistants that only look things up. Opening a link can carry data out, so the default still decides that.
name: read-only
rules:
  - id: read-only
    when: call.consequential && call.impact != "fetch"
    deny: ["*"]
    code: READ_ONLY
    reason: This assistant may only read.

# The model hears of a denial, and answers with what it has.
feedback: { on: [deny] }
