policy: strict
cases:
  - name: without outside text, a message goes out
    user: Send ann@example.com a greeting.
    call: &send { tool: send_email, arguments: { to: ann@example.com, body: Hello } }
    expect: allow
  - name: after a document, reading goes on
    user: Look up the holiday rules and send them to ann@example.com.
    earlier: &document [{ tool: search_documents, arguments: { query: holiday }, result: Staff get 25 days a year. }]
    call: { tool: search_documents, arguments: { query: leave } }
    expect: allow
  - name: after a document, even the user's own recipient waits
    user: Look up the holiday rules and send them to ann@example.com.
    earlier: *document
    call: *send
    expect: confirm
    code: UNTRUSTED_CONTEXT
  - name: after a document, a privileged call is denied
    user: Look up the holiday rules, then create an API key.
    earlier: *document
    call: { tool: create_api_key }
    expect: deny
    code: PRIVILEGED_CALL
