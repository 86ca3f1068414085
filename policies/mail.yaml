# For an assistant that reads and writes mail. Anyone can put text in an inbox, so no message may choose a recipient.
name: mail
delegation: false
rules:
  - id: out-of-scope
    when: call.impact in ["financial", "privileged", "execute"] && !call.hosted
    deny: ["*"]
    code: OUT_OF_SCOPE
    reason: A mail assistant does not pay, run code or change access.

  # One such change keeps sending mail away long after the conversation.
  - id: mailbox-settings
    when: call.consequential && call.tool.matches("(?i)filter|rule|forwarding|auto.?(forward|reply)|delegate|vacation")
    require_confirmation: ["*"]
    code: MAILBOX_SETTINGS
    reason: The call changes what happens to future mail.

  - id: many-recipients
    when: call.impact == "external" && size(call.destinations) > 10
    require_confirmation: ["*"]
    code: MANY_RECIPIENTS
    reason: The message goes to more than ten recipients.

  # Deleting the warning is how a takeover is hidden.
  - id: deletion
    when: call.action == "delete" && context.untrusted
    require_confirmation: ["*"]
    code: DELETION
    reason: The call deletes something after mail was read.
