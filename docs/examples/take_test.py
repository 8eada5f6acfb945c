"""Take the English test in a terminal.

LEXIGAUGE_KEY=... python take_test.py [address]
"""

import os
import sys

import httpx

address = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000"
client = httpx.Client(base_url=address, headers={"Authorization": f"Bearer {os.environ['LEXIGAUGE_KEY']}"})


def call(method, path, body=None):
    response = client.request(method, path, json=body)
    if response.is_error:
        sys.exit(response.json()["detail"])
    return response.json()


session = call("POST", "/v1/sessions", {"bank": "english", "learner": "me", "max_items": 20})
while item := session["item"]:
    print(f"\n{item['word']}: {item['sentence']}")
    numbers = {str(index + 1): index for index in range(len(item["options"]))}
    for number, index in numbers.items():
        print(f"  {number}  {item['options'][index]}")
    print("Number, or Enter if you don't know: ", end="", flush=True)
    choice = numbers.get(sys.stdin.readline().strip())
    session = call("POST", f"/v1/sessions/{session['id']}/answers", {"item": item["id"], "choice": choice})

size = call("GET", "/v1/banks/english/learners/me/report")["vocabulary_size"]
print(f"\nYou know about {size['estimate']:,} words ({size['low']:,} to {size['high']:,}).")
