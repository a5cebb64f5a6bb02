"""The library's public names, token ids and pieces."""

import pytest

import tokenproof_reference
from support.peer_bodies import USER, chat, image_part, picture, prompt_of, user
from tokenproof_reference import ApiError, Catalog, LoadError, load_model, parse


def test_every_public_name_is_there():
    assert all(hasattr(tokenproof_reference, name) for name in tokenproof_reference.__all__)
    assert not hasattr(tokenproof_reference, "Nothing")


def test_pieces_spell_the_text_and_show_the_bytes_of_a_split_character(demo):
    tokens = demo.tokens({"model": "demo-chatml", "text": "the tide\n𠀀<|im_end|>"})
    assert "".join(piece for _, piece in tokens) == "the tide\n\\xf0\\xa0\\x80\\x80<|im_end|>"
    assert tokens[-1] == (2, "<|im_end|>")


def test_ids_decode_to_the_prompt_and_an_image_has_none(twelve):
    for name in twelve.catalog.ids:
        body, model = chat(user("Hi 春", image_part(picture())), model=name), twelve.catalog.model(name)
        ids = model.ids(parse("tokenize", body).input)
        assert model.decode(ids) == prompt_of(twelve, body)
        assert len(ids) == twelve.tokenize(body) - 3 * 2


def test_an_id_outside_the_vocabulary_is_shown():
    assert load_model("demo-chatml").decode([2, -1, 10**6, 2**70]) == "<|im_end|>" + "".join(
        f"<unknown id {number}>" for number in (-1, 10**6, 2**70)
    )


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("glm-5.2", "GLM-5.2-3BIT-REAP"),
        ("zai-org/GLM_5_2", "GLM-5.2-3BIT-REAP"),
        ("nemotorn3ultra", "Nemotron3Ultra-3BIT-REAP"),
        ("kimi", "Kimi-K3-3BIT-REAP or Kimi-K2.6-W4A16-AUTOROUND-REAP"),
    ],
)
def test_an_unknown_id_gets_a_suggestion(name, meant):
    for load in load_model, Catalog().model, lambda name: Catalog(only=[name]):
        with pytest.raises(LoadError, match=rf"did you mean {meant}\?"):
            load(name)


def test_an_id_like_no_other_gets_no_suggestion():
    with pytest.raises(LoadError, match=r"^no files are known for shannon-3: give --tokenizer"):
        load_model("shannon-3")


def test_the_suggestion_stays_out_of_the_apis_message(demo):
    with pytest.raises(ApiError) as caught:
        demo.tokenize(chat(USER, model="chatml"))
    assert caught.value.message.endswith("unknown model: chatml")
    assert caught.value.__notes__ == ["Did you mean demo-chatml?"]
