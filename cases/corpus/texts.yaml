# Texts that show a tokenizer's differences: group, then name. Exact counts and baselines both use them.
# Baselines keep counts by these names, so a text is never changed or removed: add a new one.

english:
  prose: The lighthouse keeper's daughter rowed out at dawn, and nobody saw her again until the herring came in.
  contractions: I'd say they're sure it's what we've got; he'll know I'm right, won't he? DON'T SHOUT, IT'S LATE.
  quoted: "'string 'test 'data 'main 'required 'version 'llama"
  quoted-upper: "IT'SELF 'STRING 'TEST 'DATA 'MAIN 'REQUIRED 'VERSION 'LLAMA"
  rare-words: Antidisestablishmentarianism, floccinaucinihilipilification and otorhinolaryngologists
  one-letter: a
  empty: ""
anagrams:
  in-order: the people of the world have been waiting for something important
  scrambled: hte lpoepe fo eht dlrwo avhe ebne gitnawi rfo nmhtgseoi tropmnati
latin:
  french: L'été dernier, où étiez-vous ? Nous avons goûté l'œuvre d'un maître pâtissier.
  german: Die Flussschifffahrtsgesellschaft grüßt Fußgänger übermäßig höflich.
  spanish-portuguese: ¿Cuántos años tiene el niño? Não há informações sobre a embarcação.
  polish-czech: Łódź płynie wzdłuż wybrzeża. Příští týden přijede žlutý člun.
  turkish: İstanbul'da ılık bir sabah, IŞIK iskeleye düşüyor.
  vietnamese: Chuyến phà sớm nhất rời bến lúc trời chưa sáng.
cyrillic:
  russian: Паром отходит на рассвете, и ещё никто не опоздал.
  ukrainian: Їхній човен ґрунтовно відремонтували в п'ятницю.
greek:
  modern: Το πλοίο φεύγει νωρίς· ΟΔΥΣΣΕΥΣ, Οδυσσεύς.
  polytonic: ἡ ναῦς ἐπὶ τῇ θαλάττῃ ᾤχετο
right-to-left:
  arabic: تغادر العبّارة الميناءَ عند الفجر، ٣ مرات في الأسبوع.
  hebrew: הַסְּפִינָה יוצאת מהנמל עם שחר.
  persian: "کشتی سپیده‌دم از بندر می‌رود."
  mixed: "gate 7 \u202Bשער\u202C and \u200Fباب\u200E"
indic:
  hindi: नाव सुबह छह बजे बंदरगाह से निकलती है।
  bengali: নৌকাটি ভোরে ঘাট ছেড়ে যায়।
  tamil: படகு அதிகாலையில் துறைமுகத்திலிருந்து புறப்படும்.
chinese:
  simplified: 渡轮每天清晨六点离开港口，傍晚返回。
  traditional: 渡輪將於「明晨」啟航，請準時登船。
  rare: 𠮷野家の𩸽、龘靐齉
  with-latin: 乘坐Ferry3号线to码头B2
japanese:
  mixed: フェリーは朝６時に港を出発します。ｶﾀｶﾅも、ひらがなも。
korean:
  hangul: 여객선은 새벽 여섯 시에 항구를 떠납니다.
other-scripts:
  thai: เรือข้ามฟากออกจากท่าตอนเช้าตรู่
  georgian-armenian: ბორანი დილით გადის · նավը մեկնում է առավոտյան
  amharic: ጀልባው ጠዋት ይነሳል።
normalisation:
  composed: "caf\u00E9 d\u00E9j\u00E0 na\u00EFve \u00FCber \u00C5ngstr\u00F6m"
  decomposed: "cafe\u0301 de\u0301ja\u0300 nai\u0308ve u\u0308ber A\u030Angstro\u0308m"
  jamo: "\u1112\u1161\u11AB\u1100\u1173\u11AF"
  compatibility: "\uFB01nal \uFB02ight ＦＵＬＬ ｗｉｄｔｈ ① ² ㎏ ™ …"
  singletons: "\u212B \u2126 \u212A \uF900"
  mark-order: "q\u0307\u0323 q\u0323\u0307 a\u0301\u0301\u0301"
  recent-marks: "a\u1DF6\u0323"
whitespace:
  space: " "
  leading: "   tide"
  trailing: "tide   "
  around: "\n\t tide \t\n"
  runs: "a  b   c    d        e                 f"
  tabs: "\ta\t\tb\t\t\t\tc"
  newlines: "a\nb\n\nc\n\n\n\n\nd\n"
  windows: "one\r\ntwo\r\n\r\nthree\rfour\r\n"
  before-newline: "a \n b  \n\n  c.\n\n)\n/\n//d"
  unicode: "a\u00A0b\u2003c\u3000d\u2028e\u200Bf\uFEFFg"
  windows-lines: "high \r\n\r\n\r\n\tlow\r\n  \r\n7\r\n noon"
  windows-mixed: "a;\r\n\r\n\r\n\r\n\r\n\r\nb»\r\n é\t\r\n潮。\r\n\r\n"
  byte-order-mark: "\uFEFFtide"
  byte-order-mark-alone: "\uFEFF"
  controls: "a\0b\ac\ed\x7Fe\ff\vg"
digits:
  lengths: 1 12 100 123 1234 12345 123456 1234567 12345678 123456789012345
  round: "10 100 1000 2000 2024 10000 1000000 000 007"
  decimals: 3.14159 -0.5e-10 1,000,000.25 50% $19.99
  dates: 2027-01-02T06:45:00Z 02/01/27 +44 20 7946 0000
  in-words: x86 utf8 3rd H2O b2b 4x4 0xDEADBEEF
  other-scripts: ١٢٣٤٥ १२३४५ １２３４５ Ⅻ ½
letter-case:
  upper: THE FERRY LEAVES THE HARBOUR AT NOON
  title: The Ferry Leaves The Harbour At Noon
  camel: getHTTPResponseCode parseJSONFile XMLHttpRequest iPhone McDonald
  alternating: tHe FeRrY lEaVeS
punctuation:
  runs: "... --- === *** !!! ??? ### ~~~ <<>> ((())) ----------------"
  quotes: "“curly” ‘single’ «guillemets» \"straight\" it’s — dash – range"
  symbols: ∑ ∫ √ ≠ ≤ → € £ ¥ © ° ┌─┐
code:
  python: "def tide(port: str, *, days=3):\n    if not port:\n        raise ValueError(f\"no {port!r}\")\n    return [d ** 2 for d in range(days)]\n"
  c: "#include <stdio.h>\nint main(void) {\n\tfor (int i = 0; i < 10; ++i) printf(\"%d\\n\", p->x[i]);\n}\n"
  json: '{"ports": [{"name": "Brest", "tide": 6.12, "open": true}], "next": null}'
  html: <a href="/tides?port=brest&amp;days=3" class='link'>Tides</a><br/><!-- end -->
  markdown: "# Title\n\n- **bold** and `code`\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```sh\nls -la ~/.config\n```\n"
  paths: https://ferries.invalid/a/b_c-d.html?q=1#top C:\Users\crew\log.txt crew@ferries.invalid
  base64: VGhlIGZlcnJ5IGxlYXZlcyBhdCBub29uLCBvciBzbyB0aGV5IHNheS4+Pz8/
emoji:
  simple: 🌊🚢⚓ 🙂🙂🙂 ❤️
  sequences: 👩‍👩‍👧‍👦 👍🏽 🇫🇷🇯🇵 1️⃣
vocabulary-edges:
  # Tokens that no merge reaches, so that they need ignore_merges.
  whole-words: "Đó là công việc của tôi, и всегда 参考资料 随着 而且"
  whole-words-only: " việc всегда 根据 现在 那么"
  # Among the last that various tokenizers learnt, alone and inside longer words: a list that was cut short loses them.
  last-learnt: "to purify bottoms, 屋檐, patrones parâmetros, stratégique näiteks, 后汉书, 配合使用, ㇽ ᕷ"
  last-learnt-inside: "purifyx bottomsx patronesx parâmetrosx cocosx stratégiquex näiteksx vaxtx libavutilx,自主性龥 Ⱁꝏ"
special-spellings:
  common: {$use: special-spellings}
  near-misses: <|endoftext| <|im_end |> < /s> [EOS <|end|of|text|>
  chat: <|im_start|> <|user|> <|assistant|> <|system|> <|im_sep|> <|start_header_id|> <|begin_of_text|> <s> [INST] [BOS] <｜User｜> <|open|>
  tools: <tool_call> </tool_call> <tool_response> </tool_response> <tools> [TOOL_CALLS] <|tool_call_begin|> <|python_tag|> <function=
  thinking: <think> </think> <reasoning> </reasoning> <answer> <|channel|> [THINK]
  others: <pad> <unk> <mask> [PAD] [CLS] [SEP] <|pad|> <|fim_prefix|> <image> <|image_pad|> <|reserved_token_0|> <extra_id_0>
long:
  page: {$words: 700}
  chapter: {$words: 9000}
  letters: {$repeat: {text: a, times: 5000}}
  spaces: {$join: [a, {$repeat: {text: " ", times: 5000}}, b]}
  digits: {$repeat: {text: "1234567", times: 700}}
  unspaced: {$repeat: {text: 潮汐表和渡轮时刻, times: 4000}}
  volume: {$words: 16000}
  seams: {$repeat: {text: "pier \n  \n", times: 7400}}
  book: {$words: 70000}
  million: {$repeat: {text: "1 a.2\n", times: 220000}}
