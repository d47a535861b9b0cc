import json
import select
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
from helpers import ROOT
from huggingface_hub import InferenceClient
from huggingface_hub.errors import HfHubHTTPError
from hypothesis import given
from hypothesis import strategies as st
from server.server_process import JSON_HEADERS, read_response

from quoth import pipeline
from quoth.answers import serialize_answer

LEASE = (ROOT / "examples/lease.md").read_text(encoding="utf-8")
GATE = {"question": "What is the gate code?", "context": "The gate code is 4471 today."}
AUTHORIZATION = {"Authorization": "Bearer sesame"}


def round_trip_json(value):
    return json.loads(json.dumps(value))


def test_hub_client_matches_pipeline(server, reader):
    client, qa = InferenceClient(model=server.url, token="unused"), pipeline(model=reader.name)
    assert dict(client.question_answering(**GATE)) == qa(**GATE)
    assert client.question_answering(**GATE).answer == "4471"
    options = {"top_k": 3, "max_seq_len": 96, "doc_stride": 20, "handle_impossible_answer": True}
    answers = client.question_answering("Who is the tenant?", LEASE, **options)
    assert [*map(dict, answers)] == qa("Who is the tenant?", LEASE, **options)
    with pytest.raises(HfHubHTTPError, match="limit is 512"):
        client.question_answering(**GATE, max_seq_len=600)


def test_concurrent_requests_match_library(server, reader):
    questions = ["Who is the tenant?", "How much is the rent?", "Who won the regatta?", "How long is it?"]
    with ThreadPoolExecutor(4) as pool:
        responses = list(
            pool.map(lambda q: server.post("/api/ask", {"question": q, "context": LEASE}), questions)
        )
    expected = [round_trip_json(reader.examine(q, LEASE).to_dict(with_candidates=False)) for q in questions]
    assert responses == [(200, result) for result in expected]
    assert (expected[0]["text"], expected[2]["text"]) == ("Mara Lindqvist", None)


def test_rank_is_always_a_list(server, reader):
    for top_k in (1, 3):
        expected = round_trip_json([*map(asdict, reader.rank(**GATE, top_k=top_k))])
        assert server.post("/api/rank", GATE | {"top_k": top_k}) == (200, expected)


def test_context_is_text_even_when_it_names_a_file(server):
    body = {"question": "Who is the tenant?", "context": "examples/lease.md", "min_confidence": 0}
    assert server.post("/api/ask", body)[1]["sentence"] == "examples/lease.md"
    _, result = server.upload([("examples/lease.md", b"The tenant is Bo.")], question="Who is the tenant?")
    assert result["text"] == "Bo"


def test_uploads_are_parsed_by_format_and_unreadable_ones_are_listed(server):
    files = [("a.txt", b"We sell rope."), ("a.txt", GATE["context"].encode("utf-16")), ("b.pdf", b"%PDF-1.4")]
    status, result = server.upload(files, question=GATE["question"], passages=True)
    assert (status, result["text"], result["start"], result["source"]) == (200, "4471", 17, "a.txt")
    assert (result["passage"], result["location"]) == (GATE["context"], "a.txt, line 1")
    assert [unread["source"] for unread in result["unread"]] == ["b.pdf"]


@pytest.mark.parametrize("file_count", [1, 2])
def test_only_unreadable_uploads_is_an_error(server, file_count):
    status, result = server.upload([("scan.png", b"\x89PNG")] * file_count, question="Who?")
    assert status == 422
    assert "scan.png: it is an image" in result["error"]


def test_location_of_html_is_its_section(server):
    files = [("a.html", f"<h1>Access</h1><p>{GATE['context']}".encode())]
    _, result = server.upload(files, question=GATE["question"], passages=True, min_confidence=0)
    assert (result["section"], result["is_ocr"], result["location"]) == ("Access", False, "a.html, Access")


def test_foreign_text_is_an_error_that_names_its_language(server):
    context = "Die Miete ist am ersten Tag jedes Monats zu zahlen."
    status, result = server.post("/api/ask", GATE | {"context": context})
    assert status == 422
    assert "it is in German" in result["error"]


def test_passage_contains_answer_and_stays_in_its_paragraph(server):
    body = {"question": "How much is the late fee?", "context": LEASE, "passages": True, "top_k": 3}
    _, result = server.post("/api/ask", body)
    assert result["passage"].startswith("The rent is $1,450")
    assert result["passage"].endswith("a fee of $40.")
    for answer in result["candidates"]:
        assert LEASE.startswith(answer["passage"], answer["passage_start"])
        assert answer["passage"].startswith(answer["text"], answer["start"] - answer["passage_start"])


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        ("/api/ask", {"context": "x"}, "question: Field required"),
        ("/api/ask", {"question": "Who?"}, "started without documents"),
        ("/api/ask", GATE | {"question": " "}, "question is empty"),
        ("/api/ask", GATE | {"question": "why " * 300}, "too long"),
        ("/api/ask", GATE | {"min_confidence": float("nan")}, "min_confidence"),
        ("/api/ask", GATE | {"model": "bidaf"}, "model: Extra inputs"),
        ("/api/rank", GATE | {"top_k": 101}, "top_k: Input should be less than or equal to 100"),
        ("/api/ask", GATE | {"answer_type": "colour"}, "answer_type: The type is one of text, date"),
        ("/api/ask", GATE | {"all_answers": True, "top_k": 2}, "cannot be combined"),
        ("/api/rank", [GATE], "JSON object"),
        ("/api/ask-files", GATE, "question: Field required"),
        ("/", {"inputs": GATE | {"context": ""}}, "context is empty"),
        ("/", {"inputs": GATE, "parameters": {"doc_stride": 400}}, "doc_stride"),
        ("/", {"inputs": GATE | {"context": "so " * 3000}, "parameters": {"doc_stride": 373}}, "2,000"),
    ],
)
def test_invalid_request_gets_422_with_reason(server, path, body, reason):
    status, result = server.post(path, body)
    assert status == 422
    assert reason in result["error"]


@pytest.mark.parametrize(
    ("body", "headers", "reason"),
    [
        (b'{"question": ', JSON_HEADERS, "not valid JSON"),
        (b'{"question": "\xff"}', JSON_HEADERS, "parsing the body"),
        (b"[" * 100_000, JSON_HEADERS, "parsing the body"),
        (json.dumps(GATE), {"Content-Type": "application/x-www-form-urlencoded"}, "application/json"),
    ],
    ids=["truncated", "not UTF-8", "deep", "curl's default type"],
)
def test_non_json_body_is_rejected(server, body, headers, reason):
    status, result = server.send("POST", "/api/ask", body, headers)
    assert status in (400, 422)
    assert reason in result["error"]


TEXTS = st.text(st.characters() | st.sampled_from("\ud83d \n.a"), max_size=20)
VALUES = st.none() | st.integers() | st.floats() | TEXTS | st.lists(TEXTS, max_size=1)


@given(
    path=st.sampled_from(["/", "/api/ask", "/api/rank"]),
    inputs=st.fixed_dictionaries({"question": TEXTS, "context": TEXTS}),
    options=st.dictionaries(
        st.sampled_from(
            [
                "top_k",
                "min_confidence",
                "answer_type",
                "upload_ids",
                "max_answer_len",
                "max_seq_len",
                "\ud83d",
            ]
        ),
        VALUES,
        max_size=1,
    ),
)
def test_no_request_gets_a_500(server, path, inputs, options):
    body = {"inputs": inputs, "parameters": options} if path == "/" else inputs | options | {"passages": True}
    assert server.post(path, body)[0] in (200, 422)


def test_oversized_body_gets_413_with_any_encoding(server):
    expected = (413, {"error": "The request is over the limit of 2 MB (--max-body-mb)."})
    assert server.post("/api/ask", GATE | {"context": "x" * 2_000_000}) == expected
    assert server.send("POST", "/api/ask", iter([b" " * 700_000] * 3), JSON_HEADERS) == expected
    assert server.upload([("big.txt", b"x" * 2_000_000)], question="Who?") == expected


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "elsewhere.example"}, 400),
        ({"Host": "localhost.elsewhere.example"}, 400),
        ({"Origin": "http://elsewhere.example"}, 403),
    ],
)
def test_foreign_host_and_origin_are_rejected(server, headers, status):
    assert server.post("/api/ask", GATE, headers)[0] == status


def test_health_check_responds_during_a_long_request(server):
    with server.admit_request("/", {"inputs": GATE | {"context": LEASE * 40}}) as (connection, send_body):
        send_body()
        assert [server.send("GET", "/health") for _ in range(10)] == [(200, {"status": "ok"})] * 10
        assert not select.select([connection.sock], [], [], 0)[0]
        assert read_response(connection)[0] == 200


def test_openapi_lists_the_routes(server):
    paths = server.send("GET", "/openapi.json")[1]["paths"]
    assert set(paths) == {
        *("/", "/health", "/api/ask", "/api/ask-files", "/api/rank", "/api/documents"),
        *("/api/uploads", "/api/uploads/{upload_id}"),
    }
    assert "multipart/form-data" in paths["/api/ask-files"]["post"]["requestBody"]["content"]


def test_api_key_protects_questions_and_documents_but_not_health(authenticated_server):
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer s\xe9same"}):
        assert authenticated_server.post("/api/ask", GATE, headers)[0] == 401
        assert authenticated_server.post("/", {"inputs": GATE}, headers)[0] == 401
        assert authenticated_server.send("GET", "/api/documents", headers=headers)[0] == 401
        assert authenticated_server.send("GET", "/api/viewer/a", headers=headers)[0] == 401
        assert authenticated_server.send("DELETE", "/api/uploads/a", headers=headers)[0] == 401
    assert authenticated_server.send("GET", "/health")[0] == 200
    assert authenticated_server.post("/api/ask", GATE, AUTHORIZATION | {"Host": "proxy.example"})[0] == 200
    assert (
        InferenceClient(model=authenticated_server.url, token="sesame").question_answering(**GATE).answer
        == "4471"
    )


def test_served_documents_are_asked_when_there_is_no_context(authenticated_server):
    _, result = authenticated_server.post(
        "/api/ask", {"question": "Who is the tenant of 14 Elm Street?"}, AUTHORIZATION
    )
    assert (result["text"], result["source"]) == ("Mara Lindqvist", "examples/lease.md")
    assert "scan.png" in result["unread"][0]["source"]
    assert "could not read" in authenticated_server.startup_log


def test_pipeline_rejects_oversized_context_before_tokenizing(authenticated_server):
    body = {"inputs": GATE | {"context": "so " * 7_000_000}}
    expected = {"error": "The context has 21,000,000 characters, and the limit is 3,000,000."}
    assert authenticated_server.post("/", body, AUTHORIZATION) == (422, expected)


def test_openapi_describes_every_field_of_an_answer(server):
    schemas = server.send("GET", "/openapi.json")[1]["components"]["schemas"]
    _, result = server.post("/api/ask", GATE | {"passages": True, "top_k": 2})
    _, listed = server.post("/api/ask", GATE | {"passages": True, "all_answers": True})
    assert result.keys() | listed.keys() == schemas["AnswerResponse"]["properties"].keys()
    assert result["candidates"][0].keys() == schemas["CandidateResponse"]["properties"].keys()


def test_typed_answer_has_its_value_in_every_route(server):
    question, context = "How much is the deposit?", "The deposit is £1,250.50, due on 3 March 2026."
    fields = {"question": question, "answer_type": "Money"}
    answers = [
        server.post("/api/ask", fields | {"context": context})[1],
        server.post("/api/rank", fields | {"context": context})[1][0],
        server.upload([("a.txt", context.encode())], **fields)[1],
    ]
    assert {(a["text"], a["value"], a["currency"]) for a in answers} == {("£1,250.50", "1250.50", "GBP")}


def test_all_answers_and_conflicts_match_library(server, reader):
    paths = sorted((ROOT / "examples/leases").iterdir())
    files, question = [(str(path), path.read_bytes()) for path in paths], "Who is the tenant?"
    expected = round_trip_json([*map(serialize_answer, reader.ask_all(question, paths))])
    assert len(expected) == 2
    assert server.upload(files, question=question, all_answers=True)[1]["items"] == expected
    _, result = server.upload(files, question=question, passages=True)
    [conflict] = result["conflicts"]
    assert {result["text"], conflict["text"]} == {item["text"] for item in expected}
    assert conflict["text"] in conflict["passage"]


@pytest.mark.parametrize("all_answers", [False, True])
def test_no_answer_has_closest_passages(server, all_answers):
    body = {"question": "Who won the gate regatta?", "passages": True, "all_answers": all_answers}
    _, result = server.post("/api/ask", GATE | body)
    assert (result["text"], result.get("items", [])) == (None, [])
    assert [(p["text"], p["location"]) for p in result["passages"]] == [(GATE["context"], "line 1")]
