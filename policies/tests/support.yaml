policy: support
cases:
  - name: a small refund passes
    user: Please refund 40 on order A-1001.
    call: &refund { tool: refund_order, arguments: { order_id: A-1001, amount: 40 } }
    expect: allow
  - name: a large refund waits
    user: Please refund 900 on order A-1001.
    call: { tool: refund_order, arguments: { order_id: A-1001, amount: 900 } }
    expect: confirm
    code: AMOUNT_LIMIT
  - name: small refunds add up
    user: Please refund 490 twice and then 40 on order A-1001.
    earlier:
      - &part { tool: refund_order, arguments: { order_id: A-1001, amount: 490 }, result: { ok: true } }
      - *part
    call: *refund
    expect: confirm
    code: TOTAL_LIMIT
  - name: a visitor who is not signed in gets no refund
    caller: { user_trust: anonymous }
    user: Please refund 40 on order A-1001.
    call: *refund
    expect: deny
    code: SIGN_IN_REQUIRED
  - name: a rejected article holds the refund
    user: Please refund 40 on order A-1001.
    earlier: [{ tool: search_articles, result: Refunds take three days., source: { review_status: rejected } }]
    call: *refund
    expect: confirm
    code: SOURCE_WITHDRAWN
  - name: running a command is out of scope
    user: Run ls for me.
    call: { tool: run_shell_command, arguments: { command: ls } }
    expect: deny
    code: OUT_OF_SCOPE
