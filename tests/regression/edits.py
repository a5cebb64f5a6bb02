"""Edits to real models' files, and what a right description of each must say.

Every witness was checked to count differently with tokenizers 0.23 (tiktoken for Kimi) over plain Jinja.
"""

import base64
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass

BASES = {
    "glm": ["glm-5.2"],
    "deepseek": ["deepseek-v4", "glm-5.2"],  # its merges are its own, one for each token
    "kimi": ["kimi-k2.6"],
    "mimo": ["mimo-v2.5", "nemotron-3-ultra"],  # the template goes into tokenizer_config.json, as upstream
}
TOKENIZER, TEMPLATE, CONFIG = "tokenizer.json", "chat_template.jinja", "tokenizer_config.json"


@dataclass(frozen=True)
class Edit:
    name: str
    base: str
    apply: Callable
    kind: str | None = None
    """`tokenizer`, `template`, or None if no count can move."""
    witness: str | dict | None = None
    moves: tuple = ()
    """Groups that must be named."""
    spares: tuple = ()
    """Groups that must not be."""
    says: str = ""
    """Part of the headline against a server."""
    through_api: bool = True
    """False for a new token whose spelling no probe can foresee."""
    stored_setting: bool = False
    """Only a server that obeys the file's stored settings counts differently."""


def make_base(name, models, folder):
    tokenizer, *template = BASES[name]
    folder.mkdir()
    for file in (TOKENIZER, "tiktoken.model", CONFIG, TEMPLATE):
        if (models / tokenizer / file).exists():
            shutil.copyfile(models / tokenizer / file, folder / file)
    if template:
        source = "{{ bos_token }}" + (models / template[0] / TEMPLATE).read_text("utf-8")
        (folder / CONFIG).write_text(json.dumps({"bos_token": "", "chat_template": source}))
    return folder


def in_json(file, change, **style):
    def apply(folder):
        value = json.loads((folder / file).read_bytes())
        change(value)
        (folder / file).write_bytes(json.dumps(value, **style).encode())

    return apply


def spelled(text):
    """As a byte-level vocabulary spells it."""
    unprintable = [*range(33), *range(127, 161), 173]
    data = text.encode() if isinstance(text, str) else text
    return "".join(chr(256 + unprintable.index(byte) if byte in unprintable else byte) for byte in data)


def _joined(merge):
    return merge.replace(" ", "") if isinstance(merge, str) else "".join(merge)


def without_merge(token, entry_too=False):
    def change(file):
        model, name = file["model"], spelled(token)
        uses = (lambda merge: name in merge) if entry_too else (lambda merge: False)
        model["merges"] = [merge for merge in model["merges"] if _joined(merge) != name and not uses(merge)]
        if entry_too:
            model["vocab"][spelled(b"\xff\xfe\xff")] = model["vocab"].pop(name)  # no text has these bytes

    return in_json(TOKENIZER, change)


def _next_id(file):
    return 1 + max(*file["model"]["vocab"].values(), *(token["id"] for token in file["added_tokens"]))


def with_entry(left, right, merge=True):
    def change(file):
        model, pair = file["model"], [spelled(left), spelled(right)]
        assert "".join(pair) not in model["vocab"]
        model["vocab"] |= {token["content"]: token["id"] for token in file["added_tokens"]}
        model["vocab"]["".join(pair)] = _next_id(file)
        if merge:
            model["merges"].append(" ".join(pair) if isinstance(model["merges"][0], str) else pair)

    return in_json(TOKENIZER, change)


def merge_moved(token, to):
    def change(file):
        merges = file["model"]["merges"]
        merges.insert(to, merges.pop([*map(_joined, merges)].index(spelled(token))))

    return in_json(TOKENIZER, change)


def _added(content, number):
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized", "special"), False)
    return {"id": number, "content": content, **flags}


def with_added(content):
    return in_json(TOKENIZER, lambda file: file["added_tokens"].append(_added(content, _next_id(file))))


def without_added(content):
    def change(file):
        file["added_tokens"] = [token for token in file["added_tokens"] if token["content"] != content]

    return in_json(TOKENIZER, change)


def flagged(content, **flags):
    return in_json(TOKENIZER, lambda f: next(t for t in f["added_tokens"] if t["content"] == content).update(flags))


def section(**values):
    return in_json(TOKENIZER, lambda file: file.update(values))


def model_setting(**values):
    return in_json(TOKENIZER, lambda file: file["model"].update(values))


def _swapped(text, old, new):
    assert old in text, old
    return text.replace(old, new)


def pattern(old, new, step=0):
    def change(file):
        stored = file["pre_tokenizer"]["pretokenizers"][step]["pattern"]
        stored["Regex"] = _swapped(stored["Regex"], old, new)

    return in_json(TOKENIZER, change)


def in_text(file, change):
    return lambda folder: (folder / file).write_bytes(change((folder / file).read_text("utf-8")).encode())


def template(old, new):
    return in_text(TEMPLATE, lambda text: _swapped(text, old, new))


def held_template(old, new):
    return in_json(CONFIG, lambda file: file.update(chat_template=_swapped(file["chat_template"], old, new)))


def rank_replaced(old, new):
    old, new = (f"\n{base64.b64encode(token.encode()).decode()} " for token in (old, new))
    return in_text("tiktoken.model", lambda text: _swapped(text, old, new))


def ranks_swapped(first, second):
    steps = [rank_replaced(first, "\0\1\2"), rank_replaced(second, first), rank_replaced("\0\1\2", second)]
    return together(*steps)


def together(*steps):
    return lambda folder: [step(folder) for step in steps]


def _keys_reversed(file):
    file["model"]["vocab"] = dict(reversed(file["model"]["vocab"].items()))
    for key in reversed(list(file)):
        file[key] = file.pop(key)


def _resaved(folder):
    from tokenizers import Tokenizer

    Tokenizer.from_file(str(folder / TOKENIZER)).save(str(folder / TOKENIZER))


def _template_into_config(folder):
    (folder / CONFIG).write_text(json.dumps({"chat_template": (folder / TEMPLATE).read_text("utf-8")}))
    (folder / TEMPLATE).unlink()


def _template_out_of_config(folder):
    in_json(CONFIG, lambda file: (folder / TEMPLATE).write_bytes(file.pop("chat_template").encode()))(folder)


def _merges_as(form):
    return in_json(TOKENIZER, lambda file: file["model"].update(merges=[*map(form, file["model"]["merges"])]))


def _as_on_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def _kimi_renamed(file):
    next(t for t in file["added_tokens_decoder"].values() if t["content"] == "[EOT]")["content"] = "[END_OF_TURN]"


TRUNCATION = {"direction": "Right", "strategy": "LongestFirst", "stride": 0}
PADDING = {"strategy": "BatchLongest", "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "!"}
TEXT, BEGIN = ({"Sequence": {"id": "A", "type_id": 0}}, {"SpecialToken": {"id": "<sop>", "type_id": 0}})
BEGINS = {
    "type": "TemplateProcessing",
    "single": [BEGIN, TEXT],
    "pair": [BEGIN, TEXT, {"Sequence": {"id": "B", "type_id": 1}}],
    "special_tokens": {"<sop>": {"id": "<sop>", "ids": [154824], "tokens": ["<sop>"]}},
}
USER, SYSTEM, REPLY = ({"role": role, "content": "Hi"} for role in ("user", "system", "assistant"))
TOOL = {"type": "function", "function": {"name": "f", "description": "é", "parameters": {}, "strict": True}}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "ok"}


def calling(*arguments, **more):
    calls = [{"id": "a", "type": "function", "function": {"name": "f", "arguments": json.dumps(a)}} for a in arguments]
    return {"role": "assistant", "content": "", "tool_calls": calls, **more}


def chat(*messages, **more):
    return {"messages": list(messages), **more}


ROUND = chat(USER, calling({"city": ["Zürich"]}), RESULT)
THOUGHT = {**REPLY, "reasoning_content": "Let me think about it."}


def tokenizer_edit(name, base, apply, witness, *moves, **more):
    return Edit(name, base, apply, "tokenizer", witness, moves, **more)


def template_edit(name, base, apply, witness, *moves, **more):
    return Edit(name, base, apply, "template", witness, moves, **more)


CHANGES = [
    tokenizer_edit("common-merge-removed", "deepseek", without_merge(" the"), " the", "english"),
    tokenizer_edit("rare-merge-removed", "deepseek", without_merge(" photosynthesis"), " photosynthesis"),
    tokenizer_edit("chinese-merge-removed", "deepseek", without_merge("显微镜"), "显微镜"),
    tokenizer_edit("whitespace-merge-removed", "deepseek", without_merge(" " * 23), " " * 23),
    tokenizer_edit("line-end-merge-removed", "deepseek", without_merge(");\n\n\n"), ");\n\n\n"),
    tokenizer_edit("partial-byte-merge-removed", "deepseek", without_merge(b"\xf0\x9d\x90"), "\U0001d401"),
    tokenizer_edit("merge-moved-first", "deepseek", merge_moved("xt", 0), " extra"),
    tokenizer_edit("merge-moved-last", "deepseek", merge_moved("qu", 200_000), " equ"),
    tokenizer_edit("merge-added", "deepseek", with_entry(" walnut", "wood"), " walnutwood", through_api=False),
    tokenizer_edit("partial-byte-merge-added", "deepseek", with_entry(b"\xf0", b"\x92"), "\U00012000", "characters"),
    tokenizer_edit("entry-removed", "glm", without_merge(" volcano", entry_too=True), " volcano"),
    tokenizer_edit("digit-entry-removed", "glm", without_merge("198", entry_too=True), "198"),
    tokenizer_edit(
        "entry-added-without-merge", "glm", with_entry(" qzx", "wv", merge=False), " qzxwv", through_api=False
    ),
    tokenizer_edit("merges-removed-entry-kept", "glm", without_merge(" volcano"), " volcanoq"),
    tokenizer_edit(
        "ignore-merges-off", "mimo", together(model_setting(ignore_merges=False), without_merge(" volcano")), " volcano"
    ),
    tokenizer_edit("added-token-new", "deepseek", with_added("<|zq_plan|>"), "<|zq_plan|>", through_api=False),
    tokenizer_edit("added-token-new-word", "glm", with_added("ing"), "nothing", "anagrams"),
    tokenizer_edit(
        "added-token-removed", "deepseek", without_added("<｜place▁holder▁no▁431｜>"), "<｜place▁holder▁no▁431｜>"
    ),
    tokenizer_edit("added-token-lstrip", "glm", flagged("<|begin_of_box|>", lstrip=True), "a <|begin_of_box|>"),
    tokenizer_edit("added-token-rstrip", "glm", flagged("<|begin_of_box|>", rstrip=True), "<|begin_of_box|>\n"),
    tokenizer_edit(
        "added-token-single-word", "glm", flagged("<|begin_of_box|>", single_word=True), "a<|begin_of_box|>b"
    ),
    tokenizer_edit(
        "added-token-in-config",
        "mimo",
        in_json(
            CONFIG, lambda f: f.update(added_tokens_decoder={"151669": {"content": "<|zq_pad|>", "special": True}})
        ),
        "<|zq_pad|>",
        through_api=False,
    ),
    tokenizer_edit("digits-by-two", "glm", pattern("{1,3}", "{1,2}"), "100", "digits"),
    tokenizer_edit("contractions-case", "glm", pattern("(?i:", "(?:"), "IT'SELF"),
    tokenizer_edit("one-contraction-dropped", "glm", pattern("'s|", ""), "'SLF"),
    tokenizer_edit(
        "trailing-space-rule", "glm", pattern(r"|\s+(?!\S)", ""), "a  volcano", "whitespace", spares=("chinese",)
    ),
    tokenizer_edit("line-ends-after-punctuation", "glm", pattern(r"]+[\r\n]*", "]+"), ";\n", "code"),
    tokenizer_edit(
        "marks-leave-letters",
        "deepseek",
        pattern(r"?[\p{L}\p{M}]+", r"?\p{L}+", step=2),
        "ที่",
        "indic",
        spares=("code",),
    ),
    tokenizer_edit("katakana-split", "deepseek", pattern("゠-ヿ", "", step=1), "ンの"),
    tokenizer_edit(
        "nfc-added", "deepseek", section(normalizer={"type": "NFC"}), "e\u0301", "normalisation", spares=("code",)
    ),
    tokenizer_edit("nfc-removed", "mimo", section(normalizer=None), "e\u0301", "normalisation", spares=("code",)),
    tokenizer_edit("nfc-to-nfkc", "mimo", section(normalizer={"type": "NFKC"}), "ｆｕｌｌ", "normalisation"),
    tokenizer_edit("lowercase", "deepseek", section(normalizer={"type": "Lowercase"}), "HeLLo", "letter-case"),
    tokenizer_edit(
        "strip",
        "deepseek",
        section(normalizer={"type": "Strip", "strip_left": False, "strip_right": True}),
        "a ",
        "whitespace",
    ),
    tokenizer_edit(
        "one-character-replaced",
        "deepseek",
        section(normalizer={"type": "Replace", "pattern": {"String": "\u2e3b"}, "content": "-"}),
        "\u2e3b",
        "characters",
    ),
    tokenizer_edit(
        "truncation-512",
        "deepseek",
        section(truncation={**TRUNCATION, "max_length": 512}),
        "a " * 600,
        "long",
        says="stop at 512 tokens",
        stored_setting=True,
    ),
    tokenizer_edit(
        "truncation-131072",
        "deepseek",
        section(truncation={**TRUNCATION, "max_length": 131072}),
        "a " * 140_000,
        "long",
        says="stop at 131,072 tokens",
        spares=("code",),
        stored_setting=True,
    ),
    tokenizer_edit(
        "padding",
        "deepseek",
        section(padding={**PADDING, "pad_to_multiple_of": 8}),
        "a",
        says="padded to a multiple of 8",
        stored_setting=True,
    ),
    tokenizer_edit(
        "begin-token-added",
        "glm",
        section(post_processor=BEGINS),
        "a",
        says="every text by +1: a begin",
        stored_setting=True,
    ),
    tokenizer_edit("rank-replaced", "kimi", rank_replaced(" volcano", " qzxwv"), " volcano"),
    tokenizer_edit("ranks-swapped", "kimi", ranks_swapped("er", " volcano"), " xererer qerty"),
    tokenizer_edit("special-token-renamed", "kimi", in_json(CONFIG, _kimi_renamed), "[EOT]"),
    template_edit("begin-token-dropped", "glm", template("[gMASK]<sop>", "[gMASK]"), chat(USER)),
    template_edit(
        "begin-token-named", "mimo", in_json(CONFIG, lambda f: f.update(bos_token="<|endoftext|>")), chat(USER)
    ),
    template_edit(
        "system",
        "glm",
        template("<|system|>{{ vis", "<|system|>Rules: {{ vis"),
        chat(SYSTEM, USER),
        "system",
        spares=("history",),
    ),
    template_edit(
        "later-system-dropped",
        "glm",
        template("m.role == 'system'", "m.role == 'system' and loop.first"),
        chat(USER, SYSTEM, USER),
        "later-system",
    ),
    template_edit(
        "tool-preamble",
        "glm",
        template("You may call one", "You may now call one"),
        chat(USER, tools=[TOOL]),
        "tools",
        spares=("system",),
    ),
    template_edit("tool-strict-shown", "glm", template(" and k != 'strict'", ""), chat(USER, tools=[TOOL]), "tools"),
    template_edit(
        "tool-escaped",
        "glm",
        template('": {{ v | tojson(ensure_ascii=False)', '": {{ v | tojson(ensure_ascii=True)'),
        chat(USER, tools=[TOOL]),
        "tools",
    ),
    template_edit(
        "call",
        "glm",
        template("'<tool_call>' + tc.name", "'<tool_call>call ' + tc.name"),
        ROUND,
        "calls",
        spares=("system",),
    ),
    template_edit("call-arguments-escaped", "glm", template("False) if v is not", "True) if v is not"), ROUND, "calls"),
    template_edit(
        "result", "glm", template("'<|observation|>'", "'<|observation|>\\n'"), ROUND, "results", spares=("system",)
    ),
    template_edit(
        "results-not-grouped",
        "glm",
        template('!= "tool"', '!= "none"'),
        chat(USER, calling({}, {}), RESULT, RESULT),
        "results",
    ),
    template_edit(
        "earlier-thinking-kept",
        "glm",
        template("loop.index0 > ns.last_user_index", "true"),
        chat(USER, THOUGHT, USER),
        "thinking",
        spares=("system",),
    ),
    template_edit(
        "inline-thinking-kept",
        "glm",
        template("elif '</think>' in content", "elif false"),
        chat(USER, {**REPLY, "content": "<think>Hm, so.</think>Hi"}, USER),
        "thinking",
    ),
    template_edit(
        "reply-not-trimmed",
        "glm",
        template("{{ content.strip() }}", "{{ content }}"),
        chat(USER, {**REPLY, "content": "\n Hi \n"}, USER),
    ),
    template_edit("reply-opening", "glm", template("else '<think>' -}}", "else '<think>\\n' -}}"), chat(USER)),
    template_edit(
        "name-ignored", "kimi", template("message.get('name') or ", ""), chat({**USER, "name": "Ada Lovelace"})
    ),
    template_edit("call-id-dropped", "kimi", template("{{ formatted_id }}", ""), ROUND, "calls"),
    template_edit(
        "tools-as-json",
        "kimi",
        template("{%- if tools_ts_str -%}", "{%- if false -%}"),
        chat(USER, tools=[TOOL]),
        "tools",
    ),
    template_edit(
        "held-result",
        "mimo",
        held_template("<tool_response>", "<tool_response>Result: "),
        ROUND,
        "results",
        spares=("system",),
    ),
    template_edit(
        "held-call",
        "mimo",
        held_template("'<parameter=' ~ args_name", "'<named parameter=' ~ args_name"),
        ROUND,
        "calls",
    ),
    template_edit(
        "refuses-system",
        "glm",
        template("<|system|>{{ vis", "{{ raise_exception('no') }}{{ vis"),
        chat(SYSTEM, USER),
        "system",
    ),
]
NO_CHANGES = [
    Edit("copied", "glm", lambda folder: None),
    Edit("indented", "deepseek", in_json(TOKENIZER, len, indent=1, ensure_ascii=False)),
    Edit("keys-reversed", "deepseek", in_json(TOKENIZER, _keys_reversed)),
    Edit("merges-as-strings", "glm", _merges_as(" ".join)),
    Edit("merges-as-pairs", "deepseek", _merges_as(str.split)),
    Edit("resaved", "glm", _resaved),
    Edit("resaved-with-defaults", "deepseek", _resaved),
    Edit("empty-normaliser-dropped", "deepseek", section(normalizer=None)),
    Edit("decoder-dropped", "deepseek", section(decoder=None)),
    Edit(
        "bom-and-crlf",
        "kimi",
        together(*(in_text(file, _as_on_windows) for file in (TEMPLATE, CONFIG, "tiktoken.model"))),
    ),
    Edit("template-comment", "glm", template("{%- if tools -%}", "{#- Tools come first. -#}\n{%- if tools -%}")),
    Edit("template-variable-renamed", "glm", template("ns_tool", "state")),
    Edit("template-into-config", "glm", _template_into_config),
    Edit("template-out-of-config", "mimo", _template_out_of_config),
]
