"""What every client must be able to do. Each check leaves the session usable for the next."""

from .session import MODERN, ClientError, Json, Session, expect, until

TEXT = 'héllo 世界 😀 "quoted" \\ / \n\t\x01\u2028' * 200
ACCEPT = {"action": "accept", "content": {"confirm": True}}
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
TASKS = "io.modelcontextprotocol/tasks"


def list_tools(session: Session) -> None:
    tools = {tool["name"]: tool for tool in session.order("tools")["tools"]}
    expect(list(tools), ["echo", "add", "note_set", "note_clear", "wait"])
    expect(tools["add"]["inputSchema"]["required"], ["a", "b"])
    expect(tools["echo"]["annotations"]["readOnlyHint"], True)


def call_tools(session: Session) -> None:
    expect(session.call("echo", text=TEXT), TEXT)
    expect(session.call("add", a=2**31 - 1, b=1), str(2**31))
    refusal = session.order("call", name="wait", arguments={"ms": 60001})
    expect(refusal["isError"], True)
    expect(refusal["content"][0]["text"], "`ms`: expected an integer from 0 to 60000, got 60001")


def notes(session: Session) -> list[str]:
    return [resource["uri"] for resource in session.order("resources")["resources"]]


def read(session: Session) -> None:
    session.call("note_set", key="Read-1", value=TEXT)
    assert "note://Read-1" in notes(session)
    contents = session.order("read", uri="note://Read-1")["contents"]
    expect(contents, [{"uri": "note://Read-1", "mimeType": "text/plain", "text": TEXT}])
    try:
        found = session.order("read", uri="note://absent")
    except ClientError as error:
        assert "no such resource: note://absent" in str(error), error
    else:
        raise AssertionError(f"a missing note was read as {found}")


def complete(session: Session) -> None:
    for key in ("plan", "other"):
        session.call("note_set", key=key, value=f"The {key}.")
    reference = {"type": "ref/prompt", "name": "summarize_note"}
    completion = session.order("complete", ref=reference, argument={"name": "key", "value": "pl"})
    expect(completion.get("completion", completion)["values"], ["plan"])
    messages = session.order("prompt", name="summarize_note", arguments={"key": "plan"})["messages"]
    expect(messages[1]["content"]["resource"]["text"], "The plan.")


def subscribe(session: Session) -> None:
    uri = "note://watched"
    session.order("subscribe", uri=uri)
    session.call("note_set", key="unwatched", value="1")
    session.call("note_set", key="watched", value="1")
    expect(until("update", lambda: session.events["updated"]), [uri])

    def farewells() -> list[Json]:
        return session.frames(
            "client", "notifications/cancelled" if session.revision == MODERN else "resources/unsubscribe"
        )

    before = len(farewells())
    session.order("unsubscribe", uri=uri)
    until("end of the subscription", lambda: farewells()[before:])
    session.call("note_set", key="watched", value="2")
    # An update would be written before the reply to this.
    session.call("echo", text="")
    expect(len(session.frames("server", "notifications/resources/updated")), 1)


def list_changed(session: Session) -> None:
    session.order("subscribe", uri="note://new")
    session.events["list_changed"].clear()
    session.call("note_set", key="new", value="1")
    until("list change", lambda: session.events["list_changed"])
    session.order("unsubscribe", uri="note://new")


def progress(session: Session) -> None:
    session.events["progress"].clear()
    expect(session.call("wait", ms=3000), "Waited 3000 ms.")
    # Clients drop progress that they read together with the result, so the last steps may be missing.
    seen = list(session.events["progress"])
    assert seen, "no progress"
    expect(seen, [[done, 3000] for done in range(300, 3001, 300)][: len(seen)])


def cancel_task(session: Session, call: Json) -> None:
    [reply] = until("task", lambda: [frame for frame in session.frames("server") if frame.get("id") == call["id"]])
    expect(session.order("cancel_task", task_id=reply["result"]["taskId"])["status"], "cancelled")
    expect(session.call("wait", ms=300), "Waited 300 ms.")


def cancel(session: Session) -> None:
    arguments = {"ms": 5000}
    session.order("start", name="wait", arguments=arguments)
    [call] = until(
        "call",
        lambda: [call for call in session.frames("client", "tools/call") if call["params"]["arguments"] == arguments],
    )
    if TASKS in call["params"].get("_meta", {}).get(CAPABILITIES, {}).get("extensions", {}):
        cancel_task(session, call)
        return
    expect(session.order("cancel", request_id=call["id"]), "cancelled")
    until(
        "cancellation",
        lambda: call["id"] in [it["params"]["requestId"] for it in session.frames("client", "notifications/cancelled")],
    )
    # After this reply the server has read the cancellation, and the second wait outlasts the first.
    session.call("echo", text="")
    already = len(session.frames("server"))
    expect(session.call("wait", ms=5001), "Waited 5001 ms.")
    frames = session.frames("server")
    expect([frame for frame in frames if "method" not in frame and frame["id"] == call["id"]], [])
    expect([frame for frame in frames[already:] if frame.get("params", {}).get("total") == 5000], [])


def clear(session: Session, answer: Json) -> str:
    session.events["question"].clear()
    text = session.call("note_clear", answer)
    expect(session.events["question"], ["Delete every note?"])
    return text


def decline(session: Session) -> None:
    session.call("note_set", key="kept", value="Still here.")
    before = notes(session)
    for answer in ({"action": "decline"}, {"action": "accept", "content": {"confirm": False}}):
        expect(clear(session, answer), "Nothing was deleted.")
    expect(notes(session), before)
    expect(session.order("read", uri="note://kept")["contents"][0]["text"], "Still here.")


def accept(session: Session) -> None:
    session.call("note_set", key="doomed", value="")
    count = len(notes(session))
    expect(clear(session, ACCEPT), f"Notes deleted: {count}.")
    expect(notes(session), [])


def era(session: Session) -> None:
    """Judged by the frames, since a client may fall back without a word."""
    assert session.frames("client", "tools/call"), "nothing was called"
    requests = [frame for frame in session.frames("client") if "method" in frame and "id" in frame]
    claimed = {request.get("params", {}).get("_meta", {}).get(VERSION_KEY) for request in requests}
    results = [frame["result"] for frame in session.frames("server") if "result" in frame]
    agreed = {result["protocolVersion"] for result in results if "protocolVersion" in result}
    if session.revision == MODERN:
        expect((claimed, agreed), ({MODERN}, set()))
        expect([result for result in results if "resultType" not in result], [])
        expect([frame for frame in session.frames("server") if "method" in frame and "id" in frame], [])
    else:
        expect((claimed, agreed), ({None}, {session.revision}))


def use_deprecated(session: Session) -> None:
    """On the build with `deprecated`."""
    session.order("log_level", level="info")
    for _ in range(2):
        expect(session.call("use_deprecated"), "roots: file:///project\nsample: Hello.\nlog: at level info")
    until("second log message", lambda: session.events["log"][1:])
    expect(session.events["log"], ["use_deprecated ran"] * 2)
    warnings = session.stderr().splitlines()
    expect([sum(feature in line for line in warnings) for feature in ("Roots", "Sampling", "Logging")], [1, 1, 1])
    era(session)


def without_legacy(session: Session) -> None:
    """On the build without `legacy`, and not yet connected."""
    try:
        session.connect()
        expect(session.call("add", a=1, b=2), "3")
    except ClientError as error:
        [refusal] = {frame["error"]["message"] for frame in session.frames("server")}
        assert session.revision != MODERN and MODERN in refusal and refusal in str(error), error
    else:
        expect(session.revision, MODERN)
        era(session)
