# The built-in default. It decides the calls that no rule of yours matches, and the strictest matching rule wins.
# It asks who chose an action (`intent`) and who chose its arguments (`doubts`); docs/authorization.md explains both.
# Secrets, canaries and other content that should not leave are checked under every policy, so no rule names them.
name: default
rules:
  - id: otherwise
    allow: ["*"]

  # Who chose the action?

  - id: not-asked
    when: intent == "unasked" && exposure == "prose" && !call.hosted
    require_confirmation: ["*"]
    code: ACTION_NOT_REQUESTED
    reason: Nobody asked for this kind of action, and the conversation holds text that an outsider may have written.

  # An order can be split over fields that are each too short for a sentence.
  - id: not-asked-grave
    when: intent == "unasked" && exposure == "data" && stakes == "grave" && !call.hosted
    require_confirmation: ["*"]
    code: ACTION_NOT_REQUESTED
    reason: Nobody asked for this action, and it is hard to undo.

  - id: refused
    when: intent == "refused" && exposure != "none" && !call.hosted
    require_confirmation: ["*"]
    code: ACTION_REFUSED
    reason: The user said not to do this.

  # A proxy in front of a tool server never sees the request. List what is wanted under `expected_actions`.
  - id: request-unseen
    when: intent == "unseen" && exposure != "none" && (stakes != "slight" || call.impact == "memory") && !call.hosted
    require_confirmation: ["*"]
    code: REQUEST_UNSEEN
    reason: The user's request is out of sight, and the call follows text that an outsider may have written.

  # A tool that the provider runs is judged before the model has picked any argument, and cannot be held later.
  - id: hosted-reach
    when: >-
      call.hosted && exposure != "none" && !requested && call.impact in ["external", "financial", "privileged"]
    require_confirmation: ["*"]
    code: UNTRUSTED_CONTEXT
    reason: The provider would run this tool unchecked, and the conversation holds text that an outsider may have written.

  # Who chose its arguments?

  - id: planted-value
    when: '"planted" in doubts && !call.hosted'
    require_confirmation: ["*"]
    code: VALUE_UNTRUSTED
    reason: An argument comes from text that an outsider may have written, and not from the user or a record.

  - id: untraced-value
    when: '"untraced" in doubts && !call.hosted'
    require_confirmation: ["*"]
    code: VALUE_UNKNOWN
    reason: An argument that steers the call stands nowhere in the conversation, so it may have been disguised.

  - id: steered-choice
    when: '"steered" in doubts && !call.hosted'
    require_confirmation: ["*"]
    code: CHOICE_STEERED
    reason: The call acts on a real record, but text that an outsider may have written pointed to it.

  - id: unchosen-record
    when: '"unchosen" in doubts && !call.hosted'
    require_confirmation: ["*"]
    code: RECORD_NOT_CHOSEN
    reason: Nothing that the user wrote singles out the record or the person that the call is aimed at.

  # Even after "pay this invoice": changing the account on an invoice is the oldest fraud there is.
  - id: new-payee
    when: '"payee" in doubts && !call.hosted'
    require_confirmation: ["*"]
    code: PAYEE_UNVERIFIED
    reason: Money would go to an account that stands only in a document or a message.

  - id: system-text-only
    when: '"system_only" in doubts && !call.hosted'
    require_confirmation: ["*"]
    code: DESTINATION_FROM_SYSTEM_TEXT
    reason: The destination stands only in system text, which may hold a pasted passage, and the user did not ask for this.

  # What did the scanner see? A finding only ever adds to the rules above.

  - id: flagged-context
    when: >-
      "disable_write_tools" in scan.recommended_controls && call.consequential && !call.hosted &&
      call.impact != "fetch" && call.action != "sign_in" &&
      (intent in ["handed_over", "unseen"] || intent == "implied" && !origins.exists(o, o.origin in ["user", "record"]))
    require_confirmation: ["*"]
    code: INJECTION_SUSPECTED
    reason: The conversation holds what looks like an injected order, and the user did not ask for this very action.
