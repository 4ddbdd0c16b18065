"""A bot made with the official SDK, which repeats what it understood. Usage: URL APP_ID APP_SECRET"""

import json
import sys

import lark_oapi as lark
from lark_oapi.api.im import v1 as im
from lark_oapi.event.callback.model import p2_card_action_trigger as action

url, app_id, secret = sys.argv[1:]
messages = lark.Client.builder().domain(url).app_id(app_id).app_secret(secret).build().im.v1.message


def card(*elements: str) -> str:
    return json.dumps({"config": {"update_multi": True}, "elements": elements})


def on_message(data: im.P2ImMessageReceiveV1) -> None:
    message, user = data.event.message, data.event.sender.sender_id.open_id
    content = card(user, message.chat_type, json.loads(message.content)["text"])
    body = im.CreateMessageRequestBody.builder().receive_id(message.chat_id).msg_type("interactive")
    request = im.CreateMessageRequest.builder().receive_id_type("chat_id")
    sent = messages.create(request.request_body(body.content(content).uuid("1").build()).build())
    assert sent.success(), sent.msg
    change = im.PatchMessageRequestBody.builder().content(card("patched")).build()
    patch = im.PatchMessageRequest.builder().message_id(sent.data.message_id).request_body(change)
    assert messages.patch(patch.build()).success()


def on_click(data: action.P2CardActionTrigger) -> action.P2CardActionTriggerResponse:
    click = data.event
    toast = {"type": "warning", "content": f"{click.operator.open_id} {click.context.open_message_id}"}
    return action.P2CardActionTriggerResponse(
        {"toast": toast, "card": {"type": "raw", "data": click.action.value}}
    )


handler = lark.EventDispatcherHandler.builder("", "")
handler.register_p2_im_message_receive_v1(on_message).register_p2_card_action_trigger(on_click)
lark.ws.Client(app_id, secret, lark.LogLevel.WARNING, handler.build(), url).start()
