"""LiteLLM's proxy counts by itself, whatever the server behind it does."""

from support.peer_runs import KEY, MODEL, advice, bodies, check, confirm_by_curl, found, post
from support.peers import litellm, llama_server
from support.suite import findings


def test_it_drops_parts_of_schemas_counts_in_pieces_and_bills_otherwise():
    with llama_server(KEY, MODEL) as upstream, litellm(KEY, MODEL, upstream, KEY) as url:
        report = check(url, profile="anthropic", paid=True)
        broken = {entry.id for entry in report.rules if entry.status == "broken"}
        assert broken == {"count.whole", "usage.messages"}, findings(report)
        assert len(found(report)) <= 5 and "cl100k_base" in report.verified[0].counts_like
        confirm_by_curl(report)
        assert f"fit --profile=anthropic and --profile=openai, with --model={MODEL}." in advice(url)

        # The server behind it reads the text that it leaves out.
        lost = next(each.finding for each in report.problems if each.finding.summary.startswith("Nothing is counted"))
        assert "`$defs`" in lost.summary
        path, schemas = "/v1/messages/count_tokens", bodies(lost)
        assert len({post(url, path, body)["input_tokens"] for body in schemas}) == 1
        short, long = (post(upstream, path, body)["input_tokens"] for body in schemas)
        assert long > short + 100
