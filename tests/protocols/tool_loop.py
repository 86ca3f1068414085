"""Reads one user message or tool result per line, and prints the model's turn as the OpenAI SDK read it."""
import json
import sys

from openai import OpenAI

url, protocol, stream, tools = sys.argv[1], sys.argv[2], sys.argv[3] == "true", json.loads(sys.argv[4])
client = OpenAI(base_url=f"{url}/v1", api_key="key", max_retries=0)
history = []


def chat(line):
    result = {"role": "tool", "tool_call_id": line.get("id"), "content": line["text"]}
    history.append(result if "id" in line else {"role": "user", "content": line["text"]})
    body = {"model": "model", "messages": history, "tools": [{"type": "function", "function": tool} for tool in tools]}
    if stream:
        with client.chat.completions.stream(**body) as events:
            answer = events.get_final_completion()
    else:
        answer = client.chat.completions.create(**body)
    message = answer.choices[0].message
    history.append(message.model_dump(exclude_none=True, warnings=False))
    return message.content or "", [(call.id, call.function) for call in message.tool_calls or []]


def responses(line):
    result = {"type": "function_call_output", "call_id": line.get("id"), "output": line["text"]}
    history.append(result if "id" in line else {"role": "user", "content": line["text"]})
    body = {"model": "model", "input": history, "tools": [{"type": "function", **tool} for tool in tools]}
    if stream:
        with client.responses.stream(**body) as events:
            answer = events.get_final_response()
    else:
        answer = client.responses.create(**body)
    history.extend(item.model_dump(exclude_none=True, warnings=False) for item in answer.output)
    return answer.output_text, [(item.call_id, item) for item in answer.output if item.type == "function_call"]


for received in sys.stdin:
    text, calls = {"chat": chat, "responses": responses}[protocol](json.loads(received))
    found = [{"id": call_id, "tool": call.name, "args": json.loads(call.arguments)} for call_id, call in calls]
    print(json.dumps({"text": text, "calls": found}), flush=True)
