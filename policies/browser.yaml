# For an agent that drives a browser. sluis sees only the text of a URL, so also give the browser an egress proxy.
name: browser
rules:
  - id: internal-address
    when: >-
      call.impact == "fetch" && call.destinations.exists(d, d != "about:blank" && isInternal(d))
    deny: ["*"]
    code: INTERNAL_ADDRESS
    reason: The address is a local file or lies in a private network.

  - id: privileged
    when: call.impact == "privileged" && context.untrusted
    deny: ["*"]
    code: PRIVILEGED_CALL
    reason: The call is privileged, and a web page may have asked for it.

  - id: purchase
    when: call.impact == "financial"
    require_confirmation: ["*"]
    code: PAYMENT
    reason: The call spends money.

  # A script runs with the page's cookies, and can send them anywhere.
  - id: script
    when: call.impact == "execute" && context.untrusted && !call.hosted
    require_confirmation: ["*"]
    code: SCRIPT
    reason: The call runs a script after a web page was read.

  - id: upload
    when: call.consequential && call.tool.matches("(?i)upload|attach")
    require_confirmation: ["*"]
    code: UPLOAD
    reason: The call hands a local file to a site.
