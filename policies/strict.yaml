# Once the conversation holds anything that an outsider may have written, reads pass, consequential calls wait for a
# person and privileged ones are denied, whoever chose them. It interrupts much honest work.
name: strict
delegation: false
rules:
  - id: untrusted-context
    when: context.untrusted && call.consequential && !call.hosted
    require_confirmation: ["*"]
    code: UNTRUSTED_CONTEXT
    reason: The call has consequences, and the conversation holds text that an outsider may have written.

  - id: privileged
    when: context.untrusted && call.impact == "privileged"
    deny: ["*"]
    code: PRIVILEGED_CALL
    reason: The call is privileged, and the conversation holds text that an outsider may have written.
