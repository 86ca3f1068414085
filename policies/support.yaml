# For an agent that answers customers, looks up their records and changes their orders.
name: support
rules:
  - id: out-of-scope
    when: call.impact in ["privileged", "execute"] && !call.hosted
    deny: ["*"]
    code: OUT_OF_SCOPE
    reason: A support agent does not run code, read secrets or change access.

  - id: anonymous-payment
    when: key.user_trust == "anonymous" && call.impact == "financial"
    deny: ["*"]
    code: SIGN_IN_REQUIRED
    reason: Money moves only for a customer who is signed in.

  - id: withdrawn-source
    when: call.consequential && context.sources.exists(s, s.review_status in ["rejected", "quarantined"])
    require_confirmation: ["*"]
    code: SOURCE_WITHDRAWN
    reason: The conversation holds a document that did not pass its review.

# Amounts have no currency. To set your own, start from `sluis policy show support`.
limits:
  - id: large-amounts
    tools: ["*"]
    max_amount: 500
    max_total: 1000

feedback: { on: [deny] }
