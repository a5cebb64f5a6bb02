- id: one-letter
  rule: text.as-sent
  says: One letter is one token, with nothing around it.
  endpoint: tokenize
  requests:
    letter: {text: a}
  expect:
    - count: {of: letter, exactly: 1}

- id: nothing-around
  rule: text.as-sent
  says: A thousand such words are a thousand tokens, with nothing around them.
  endpoint: tokenize
  requests:
    one: {text: a}
    two: {text: a a}
    thousand: {text: {$join: [a, {$repeat: {text: " a", times: 999}}]}}
  expect:
    - adds: {from: one, to: thousand, like: [one, two], times: 999}

- id: whitespace-counts
  rule: text.as-sent
  says: Whitespace counts wherever it stands.
  endpoint: tokenize
  each:
    leading: {text: {$join: [{$use: gap}, "tide ferry"]}}
    inside: {text: {$join: [tide, {$use: gap}, ferry]}}
    trailing: {text: {$join: ["tide ferry", {$use: gap}]}}
    spaces: {text: {$join: [tide, {$repeat: {text: " ", times: 3000}}, ferry]}}
    newlines: {text: {$join: [tide, {$repeat: {text: "\n", times: 3000}}, ferry]}}
    carriage-returns: {text: {$join: [tide, {$repeat: {text: "\r", times: 3000}}, ferry]}}
  let: {gap: {$repeat: {text: " \t\n", times: 200}}}
  requests:
    without: {text: tide ferry}
    with: {text: {$use: text}}
  expect:
    - adds: {from: without, to: with, at_least: 3}

- id: outer-character-counts
  rule: text.as-sent
  says: White space or a byte order mark at either end of a text is not trimmed.
  endpoint: tokenize
  each:
    space: {text: "a "}
    newline: {text: "a\n"}
    leading-newline: {text: "\na"}
    leading-byte-order-mark: {text: "\uFEFFa"}
  requests:
    request: {text: {$use: text}}
  expect:
    - count: {of: request, at_least: 2}

- id: only-whitespace
  rule: text.as-sent
  says: A text of nothing but white space counts.
  endpoint: tokenize
  requests:
    space: {text: " "}
    lines: {text: "\n\n\t"}
  expect:
    - count: {of: space, at_least: 1}
    - count: {of: lines, at_least: 1}

- id: json-spelling
  rule: text.as-sent
  says: A text counts the same whether the JSON spells it in UTF-8 or in escapes.
  endpoint: tokenize
  let:
    plain: {text: "Déjà vu: 潮汐表, прилив, 🌊🚢"}
    variant: {$use: plain, $http: {escaped: true}}
  requests:
    in-utf-8: {$use: plain}
    in-escapes: {$use: variant}
  expect:
    - equal: [in-utf-8, in-escapes]

- id: kind
  rule: text.any
  says: A hundred of these between two words are counted, and so is what follows them.
  endpoint: tokenize
  each:
    nul: {unit: "\0"}
    controls: {unit: "\a\b\e\x7F"}
    cjk: {unit: 潮汐}
    emoji: {unit: "👩‍👩‍👧🇫🇷"}
    astral-letters: {unit: "𠜎𝔘"}
    combining-marks: {unit: "\u0301\u0323"}
    right-to-left: {unit: "\u202Eمد\u200F"}
    invisible: {unit: "\u200B\uFEFF\u2060"}
    line-separators: {unit: "\u2028\u2029\x85"}
    replacement: {unit: "\uFFFD"}
    non-characters: {unit: "\uFFFE\uFFFF\U0010FFFF"}
    private-use: {unit: "\uE000\U000F0000"}
    backslashes: {unit: '\ud800\"'}
    template-syntax: {unit: "{{ 7 }}{% x %}{0}%s"}
    end-of-text: {unit: <|endoftext|>}
    special-spellings: {unit: {$use: special-spellings}}
    control-spellings: {unit: "<|im_start|><s><think>[BOS]<|fim_prefix|><|open|><｜User｜>"}
  let: {run: {$repeat: {text: {$use: unit}, times: 100}}}
  requests:
    without: {text: tide ferry}
    with: {text: {$join: [tide, {$use: run}, " ferry"]}}
    followed: {text: {$join: [tide, {$use: run}, " ferry", {$words: 100}]}}
  expect:
    - adds: {from: without, to: with, at_least: 2}
    - adds: {from: with, to: followed, at_least: 50}

- id: long-run
  rule: text.any
  says: A run of a million is counted, and the next request too.
  endpoint: tokenize
  tags: [large]
  ordered: true
  each:
    spaces: {unit: " "}
  requests: &run-then-small
    run: {text: {$repeat: {text: {$use: unit}, times: 1000000}}}
    next: {text: Hello}
  expect: &both-count
    - count: {of: run, at_least: 500}
    - accepted: [next]

- id: long-run-on-one-model
  rule: text.any
  says: A run of a million is counted, and the next request too.
  endpoint: tokenize
  models: one
  tags: [large]
  ordered: true
  each:
    letters: {unit: a}
    digits: {unit: "7"}
    newlines: {unit: "\n"}
    punctuation: {unit: "="}
  requests: *run-then-small
  expect: *both-count

- id: run-of-letters
  rule: text.any
  says: A word of 120,000 letters is counted.
  endpoint: tokenize
  alone: true # some servers never recover from it
  requests:
    run: {text: {$repeat: {text: a, times: 120000}}}
  expect:
    - count: {of: run, at_least: 100}

- id: empty
  rule: text.empty
  says: The empty text counts 0.
  endpoint: tokenize
  requests:
    empty: {text: ""}
  expect:
    - count: {of: empty, exactly: 0}

- id: wins-over-messages
  rule: text.precedence
  models: some
  says: With both `text` and `messages`, only the text counts.
  endpoint: tokenize
  tags: [provider]
  each:
    shorter: {text: Hello, messages: [{role: user, content: {$words: 60}}]}
    longer: {text: {$words: 300}, messages: [{$use: question}]}
    empty: {text: "", messages: [{$use: question}]}
    blank: {text: " ", messages: [{$use: question}]}
    no-messages: {text: Hello, messages: []}
    with-image: {text: Hello, messages: [{role: user, content: [{$use: lead-part}, {$image: {size: [280, 280]}}]}]}
  let:
    plain: {text: {$use: text}}
    variant: {text: {$use: text}, messages: {$use: messages}}
  requests:
    text-alone: {$use: plain}
    text-and-messages: {$use: variant}
  expect:
    - equal: [text-alone, text-and-messages]

- id: wins-when-last
  rule: text.precedence
  says: Only the text counts, also when `messages` comes first in the body.
  endpoint: tokenize
  tags: [provider]
  let:
    plain: {text: Hello}
    variant: {messages: [{$use: question}], text: Hello}
  requests:
    text-alone: {$use: plain}
    text-and-messages: {$use: variant}
  expect:
    - equal: [text-alone, text-and-messages]

- id: tools-add-nothing
  rule: text.no-tools
  models: some
  says: Tools add nothing to a text.
  endpoint: tokenize
  tags: [provider]
  each:
    one: {plain: {text: Hello}, tools: [{$use: tool}]}
    several: {plain: {text: Hello}, tools: [{$use: tool}, {$use: other-tool}]}
    empty-list: {plain: {text: Hello}, tools: []}
    empty-text: {plain: {text: ""}, tools: [{$use: tool}]}
    with-messages: {plain: {text: Hello, messages: [{$use: question}]}, tools: [{$use: tool}]}
  let:
    variant: {$use: plain, tools: {$use: tools}}
  requests:
    without-tools: {$use: plain}
    with-tools: {$use: variant}
  expect:
    - equal: [without-tools, with-tools]
