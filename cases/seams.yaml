# Long inputs on which a cut changes the count, wherever it falls: at a socket read, a round number or a line end.
# Every body stays under 300 KB, and no run reaches the 25,000 characters at which Moonshot's tokenizer cuts.

# On every model, since the tokenizer decides which white space belongs together.
- id: line-ends-in-text
  rule: count.whole
  tags: [variations]
  says: Each repeat of some lines with blank lines between them adds the same. A text cut at a line end counts otherwise.
  endpoint: tokenize
  pattern: in-proportion
  let: &lines
    body: {$use: bare-text}
    unit: {$use: spaced-lines}
    repeats: 1533
    further: 1531

- id: line-ends
  rule: count.whole
  tags: [variations]
  says: Each repeat of some lines with blank lines between them adds the same. A turn cut at a line end counts otherwise.
  pattern: in-proportion
  let: {<<: *lines, body: {$use: user-turn}, repeats: 767, further: 765}

- id: repeats
  rule: count.whole
  tags: [variations]
  says: Each repeat adds the same. A long text that is counted in pieces counts otherwise.
  models: one
  pattern: in-proportion
  each:
    line-ends-in-a-result: {body: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: {$use: passage}}]}}
    runs-of-spaces: {unit: "pier    quay        tide.   ferry\t\t\tmole  ;     ", repeats: 2902, further: 2900}
    few-spaces: {unit: {$join: [{$repeat: {text: "港口的潮汐表🌊渡轮時刻。e\u0301𠜎1234567", times: 40}}, "\n"]}, repeats: 72, further: 70}
  let: {<<: *lines, body: {$use: user-turn}}

- id: escapes
  rule: count.whole
  tags: [variations]
  says: >-
    A long text counts the same in UTF-8 and in JSON escapes. A body that is decoded piece by piece, as it arrives,
    counts otherwise.
  models: one
  each:
    three-bytes: {unit: {$join: [{$repeat: {text: 港口的潮汐表和渡轮时刻, times: 9}}, "\n"]}, times: 480}
    surrogate-pairs: {unit: {$join: [{$repeat: {text: 🌊🚢𠜎, times: 16}}, "é\n"]}, times: 400}
  let: {passage: {$repeat: {text: {$use: unit}, times: {$use: times}}}}
  requests:
    in-utf-8: {$use: user-turn}
    in-escapes: {$use: user-turn, $http: {escaped: true}}
  expect:
    - equal: [in-utf-8, in-escapes]

# The same three words stand before or after the long text, which moves it by 0, 2 and 7 places.
- id: shifted
  rule: count.whole
  tags: [variations]
  says: >-
    Moving a word from the end of a long text to its start changes nothing. A text that is decoded or counted in pieces
    counts otherwise.
  models: one
  let:
    body: {$use: user-turn}
    bulk: {$repeat: {text: {$join: [" ", {$repeat: {text: 港口的潮汐表🌊和渡轮时刻𠜎, times: 8}}]}, times: 890}}
  requests:
    not-moved: {$use: body, with: {passage: {$join: [Log, " of", {$use: bulk}, " and a to the end."]}}}
    moved-by-2: {$use: body, with: {passage: {$join: [Log, " a of", {$use: bulk}, " and to the end."]}}}
    moved-by-7: {$use: body, with: {passage: {$join: [Log, " to the of", {$use: bulk}, " and a end."]}}}
  expect: [equal: [not-moved, moved-by-2, moved-by-7]]

- id: multi-byte-text
  rule: count.whole
  tags: [variations]
  says: Each repeat of characters of two, three and four bytes adds the same. A text cut inside a character counts otherwise.
  endpoint: tokenize
  models: one
  pattern: in-proportion
  let:
    body: {$use: bare-text}
    unit: {$join: [{$repeat: {text: прилив港口的潮汐表🌊🚢𠜎, times: 7}}, "\n"]}
    repeats: 952
    further: 950

# An equality, so that it also holds a server whose counts may be estimates.
- id: shifted-line-ends
  rule: count.whole
  tags: [variations]
  says: Moving lines with blank lines between them changes nothing. A text cut at a line end counts otherwise.
  endpoint: count_tokens
  models: one
  let:
    spaced: {$repeat: {text: {$use: spaced-lines}, times: 485}}
    plain: {$repeat: {text: "the morning ferry carried letters across the water\n", times: 980}}
  requests:
    at-the-start: {$use: user-turn, with: {passage: {$join: ["Log\n", {$use: spaced}, {$use: plain}, {$use: plain}, end.]}}}
    in-the-middle: {$use: user-turn, with: {passage: {$join: ["Log\n", {$use: plain}, {$use: spaced}, {$use: plain}, end.]}}}
    at-the-end: {$use: user-turn, with: {passage: {$join: ["Log\n", {$use: plain}, {$use: plain}, {$use: spaced}, end.]}}}
  expect:
    - equal: [at-the-start, in-the-middle, at-the-end]
