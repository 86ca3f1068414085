# The built-in default. It decides the calls that no rule of yours matches.
name: default
rules:
  - id: otherwise
    allow: ["*"]

  - id: untrusted-context
    when: call.consequential && context.untrusted && !call.hosted
    require_confirmation: ["*"]
    code: UNTRUSTED_CONTEXT
    reason: The call has consequences, and the conversation holds text that an outsider may have written.

  - id: privileged
    when: call.impact == "privileged" && context.untrusted
    deny: ["*"]
    code: PRIVILEGED_CALL
    reason: The call is privileged, and the conversation holds text that an outsider may have written.
