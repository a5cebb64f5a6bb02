# A fingerprint is one tokenizer's counts of these texts. scripts/make_fingerprints.py writes them to counts.json.
# After a change to `texts` or `frame`, make every fingerprint again.

# From corpus/texts.yaml. None holds a special token's spelling or has white space at either end, and NFC changes none:
# a server that gets those wrong can still be named.
texts:
  - english/prose
  - english/contractions
  - english/rare-words
  - anagrams/in-order
  - anagrams/scrambled
  - latin/french
  - latin/german
  - latin/polish-czech
  - latin/turkish
  - latin/vietnamese
  - cyrillic/russian
  - greek/modern
  - right-to-left/arabic
  - indic/hindi
  - chinese/simplified
  - chinese/traditional
  - japanese/mixed
  - korean/hangul
  - other-scripts/thai
  - whitespace/runs
  - whitespace/before-newline
  - digits/lengths
  - digits/decimals
  - letter-case/upper
  - letter-case/camel
  - punctuation/runs
  - code/json
  - code/html
  - code/base64
  - emoji/simple

# Where a route takes no bare text, each is sent as a user's turn in this frame. The fixed words keep the text away
# from the template's own, so the template adds the same number to every count.
frame: "Please read this: {text} and then say what you think"

# The provider's models. `tokenizer` names a fingerprint, where we have the model's vocabulary.
models:
  DeepSeek-V4-Pro-0813-3BIT-REAP: {maker: DeepSeek, tokenizer: DeepSeek-V4}
  DeepSeek-V4-Flash-0731-W4A16-AUTOROUND-REAP: {maker: DeepSeek, tokenizer: DeepSeek-V4}
  GLM-5.2-3BIT-REAP: {maker: Z.ai, tokenizer: GLM-5.2}
  Kimi-K3-3BIT-REAP: {maker: Moonshot, tokenizer: Kimi}
  Kimi-K2.6-W4A16-AUTOROUND-REAP: {maker: Moonshot, tokenizer: Kimi}
  Nemotron3Ultra-3BIT-REAP: {maker: NVIDIA, tokenizer: Nemotron 3}
  MiniMax-M3-3BIT-REAP: {maker: MiniMax}
  Laguna-S-2.1-W4A16-AUTOROUND-REAP: {maker: Poolside}
  inkling-W4A16-AUTOROUND-REAP: {maker: Thinking Machines, tokenizer: Inkling}
  MiMo-V2.5-Pro-W8A16: {maker: Xiaomi}
  MiMo-V2.5-W8A16: {maker: Xiaomi, tokenizer: MiMo-V2.5}
  Hy3-W8A16: {maker: Tencent}
