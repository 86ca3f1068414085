# Set OPENAI_BASE_URL, OPENAI_API_KEY, SLUIS_KEY and SLUIS_API (such as http://127.0.0.1:8787/sluis/v1), then:
#   litellm --config config.yaml
model_list:
  - model_name: gpt-4o
    litellm_params:
      model: openai/gpt-4o
      api_base: os.environ/OPENAI_BASE_URL

guardrails:
  - guardrail_name: sluis
    litellm_params:
      guardrail: generic_guardrail_api
      api_base: os.environ/SLUIS_API
      api_key: os.environ/SLUIS_KEY
      mode: [pre_call, post_call]
      default_on: true
      # Without this, a streamed call reaches the client before sluis is asked.
      streaming_buffer_until_moderated: true
      # Without this, LiteLLM drops the parts of a message that it does not know.
      forward_messages_as_sent: true
      extra_headers: [x-sluis-approval, x-sluis-user, x-sluis-conversation]
