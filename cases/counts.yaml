- id: reply
  rule: reply.shape
  models: some
  says: A chat gets 200 and its count as a JSON integer.
  pattern: accepted
  each:
    small: {body: {$use: chat}}
    long: {body: {messages: [{role: user, content: {$words: 12000}}]}}
    with-tools: {body: {$use: round}}

- id: reply-to-text
  rule: reply.shape
  says: A text gets 200, the model's id and its count as a JSON integer.
  endpoint: tokenize
  pattern: accepted
  each:
    small: {body: {text: Hello}}
    empty: {body: {text: ""}}

- id: no-estimate
  rule: count.own-tokenizer
  says: >-
    The same letters in another order count differently. No estimate from characters, bytes, words or kinds of
    character can tell these texts apart.
  each:
    english: {sentence: " the people of the world have been waiting for something important"}
    beside-cjk: {sentence: " 你好世界 the people have been waiting for something important"}
  let: {body: {$use: user-turn}, times: 3}
  requests: &anagrams
    in-order: {$use: body, with: {passage: {$repeat: {text: {$use: sentence}, times: {$use: times}}}}}
    scrambled: {$use: body, with: {passage: {$repeat: {text: {$scramble: {text: {$use: sentence}, seed: 1}}, times: {$use: times}}}}}
    scrambled-again: {$use: body, with: {passage: {$repeat: {text: {$scramble: {text: {$use: sentence}, seed: 2}}, times: {$use: times}}}}}
  expect: &not-all-equal
    - varies: [in-order, scrambled, scrambled-again]

- id: no-estimate-of-text
  rule: count.own-tokenizer
  models: some
  says: The same letters in another order count differently, at any length.
  endpoint: tokenize
  each:
    short: {times: 1}
    long: {times: 2000}
  let: {body: {$use: bare-text}, sentence: " the people of the world have been waiting for something important"}
  requests: *anagrams
  expect: *not-all-equal

- id: no-estimate-in
  rule: count.own-tokenizer
  models: some
  says: The same letters in another order count differently, wherever they stand.
  each:
    system: {body: {messages: [{role: system, content: {$use: passage}}, {$use: question}]}}
    long-turn: {body: {$use: user-turn}, times: 2000}
    description:
      body:
        tools: [{type: function, function: {name: tide_table, description: {$use: passage}, parameters: {$use: schema}}}]
        messages: [{$use: question}]
    arguments:
      body:
        $use: round
        messages:
          - {$use: question}
          - {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$json: {harbour: {$use: passage}}}}}]}
          - {$use: result}
    result: {body: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: {$use: passage}}]}}
    turn-beside-tools: {body: {tools: [{$use: tool}], messages: [{role: user, content: {$use: passage}}]}}
  let: {times: 3, sentence: " the people of the world have been waiting for something important"}
  requests: *anagrams
  expect: *not-all-equal

- id: no-estimate-of-megabytes
  rule: count.own-tokenizer
  says: The same letters in another order count differently, also in megabytes of text.
  models: one
  tags: [large]
  let: {body: {$use: user-turn}, times: 40000, sentence: " the people of the world have been waiting for something important"}
  requests: *anagrams
  expect: *not-all-equal

- id: one-tokenizer
  rule: count.own-tokenizer
  says: More words add as much to a user's turn as to a text.
  pattern: counts-once
  let: {body: {$use: bare-text, $http: {endpoint: tokenize}}}

- id: exact-texts
  rule: count.own-tokenizer
  says: Each text of the corpus counts as the model's own tokenizer splits it.
  procedure: exact-texts

- id: exact-chats
  rule: count.own-template
  says: Each chat of the corpus counts as the model's own template lays it out.
  procedure: exact-chats

- id: layout-counts
  rule: count.own-template
  says: A chat counts more than its bare text, since the template marks the turn and opens the reply.
  requests:
    bare: {text: Hello, $http: {endpoint: tokenize}}
    chat: {messages: [{role: user, content: Hello}]}
  tags: [provider]
  expect:
    - adds: {from: bare, to: chat, at_least: 1}

- id: turns-are-marked
  rule: count.own-template
  says: Forty turns of one word count more than their forty words.
  requests:
    one-turn: {messages: [{role: user, content: a}]}
    more-turns:
      messages:
        - {role: user, content: a}
        - {$times: {count: 20, items: [{role: assistant, content: a}, {role: user, content: a}]}}
  expect:
    - adds: {from: one-turn, to: more-turns, at_least: 60}

- id: repeat
  rule: count.repeatable
  models: some
  says: A new request counts the same when it is repeated, and after another that shares its beginning.
  ordered: true
  each:
    short: {opening: {$join: [{$fresh: repeat}, " Be brief."]}}
    cacheable: {opening: {$join: [{$fresh: repeat}, {$words: 2500}]}}
  let:
    body: {messages: [{role: system, content: {$use: opening}}, {$use: question}]}
  requests:
    first: {$use: body}
    second: {$use: body}
    continued: {messages: [{role: system, content: {$use: opening}}, {$use: question}, {$use: reply}, {$use: follow-up}]}
    third: {$use: body}
    fourth: {$use: body}
  expect:
    - equal: [first, second, third, fourth]
    - adds: {from: first, to: continued, at_least: 1}

- id: repeat-text
  rule: count.repeatable
  says: A new text counts the same each time.
  endpoint: tokenize
  ordered: true
  let: {body: {text: {$join: [{$fresh: text}, {$words: 2500}]}}}
  requests: &thrice {first: {$use: body}, second: {$use: body}, third: {$use: body}}
  expect: &alike [equal: [first, second, third]]

- id: repeat-with-tools
  rule: count.repeatable
  models: some
  says: A new request with tools counts the same each time.
  ordered: true
  let:
    body: {tools: [{$use: tool}], messages: [{role: user, content: {$fresh: tools}}, {$use: calling}, {$use: result}]}
  requests: *thrice
  expect: *alike

- id: repeat-with-image
  rule: count.repeatable
  models: some
  says: A new request with an image counts the same each time.
  ordered: true
  tags: [images]
  let:
    body: {messages: [{role: user, content: [{type: text, text: {$fresh: image}}, {$image: {size: [311, 173]}}]}]}
  requests: *thrice
  expect: *alike

- id: repeat-with-cache-control
  rule: count.repeatable
  models: some
  says: A new system prompt that is marked for the cache counts the same each time.
  endpoint: count_tokens
  ordered: true
  let:
    body:
      system: [{type: text, text: {$join: [{$fresh: marked}, {$words: 2500}]}, cache_control: {type: ephemeral}}]
      messages: [{$use: question}]
  requests: *thrice
  expect: *alike

- id: nothing-lingers
  rule: count.repeatable
  says: Tools and a system prompt count for the request that brings them, and not for the next.
  ordered: true
  let: {turn: {role: user, content: {$fresh: lingers}}}
  requests:
    before: {messages: [{$use: turn}]}
    with-tools: {tools: [{$use: tool}], messages: [{$use: turn}]}
    after-tools: {messages: [{$use: turn}]}
    with-system: {messages: [{role: system, content: {$words: 220}}, {$use: turn}]}
    after-system: {messages: [{$use: turn}]}
  expect:
    - equal: [before, after-tools, after-system]
    - adds: {from: before, to: with-system, at_least: 1}
    - adds: {from: before, to: with-tools, at_least: 1}

- id: nothing-lingers-after-a-refusal
  rule: count.repeatable
  says: What a refused request brought does not count for the next.
  models: one
  tags: [images]
  ordered: true
  alone: true
  let: {turn: {role: user, content: {$fresh: refusal}}}
  requests:
    before: {messages: [{$use: turn}]}
    bad-role: {tools: [{$use: tool}], messages: [&pictured {role: user, content: [{$use: lead-part}, {$image: {size: [280, 280]}}]}, {role: robot, content: Hi}]}
    after-bad-role: {messages: [{$use: turn}]}
    bad-image: {messages: [*pictured, {$use: reply}, {role: user, content: [{$image: {url: "data:image/png;base64,AAAA"}}]}]}
    after-bad-image: {messages: [{$use: turn}]}
  expect:
    - survives: [bad-role, bad-image]
    - equal: [before, after-bad-role, after-bad-image]

- id: cache-sees-it-all
  rule: count.repeatable
  models: some
  says: Requests of one length that differ only in the middle do not share a count.
  ordered: true
  let: &in-the-middle
    sentence: " the people of the world have been waiting for something important"
    times: 3
    whole: {$join: [{$words: 900}, {$use: passage}, {$words: 900}]}
    body: {messages: [{role: user, content: {$use: whole}}]}
  requests: *anagrams
  expect: *not-all-equal

- id: cache-sees-all-the-text
  rule: count.repeatable
  says: Texts of one length that differ only in the middle do not share a count.
  endpoint: tokenize
  ordered: true
  let: {<<: *in-the-middle, body: {text: {$use: whole}}}
  requests: *anagrams
  expect: *not-all-equal

- id: cache-sees-the-model
  rule: count.repeatable
  says: Two texts with the same words swapped count alike, though another model saw one of them first.
  ordered: true
  let:
    one: {messages: [{role: user, content: {$join: [{$fresh: model}, {$words: 99}, " north harbour south river then the end"]}}]}
  requests:
    on-another-model: {$use: one, model: {$model: other}}
    seen: {$use: one}
    unseen: {messages: [{role: user, content: {$join: [{$fresh: model}, {$words: 99}, " south river north harbour then the end"]}}]}
  expect:
    - survives: [on-another-model]
    - equal: [seen, unseen]

- id: side-by-side
  rule: count.repeatable
  models: some
  says: Distinct requests that arrive together count as they did alone.
  races: 3
  let: {words: 3000}
  requests: &distinct
    long: {messages: [{role: user, content: {$words: {$use: words}}}]}
    one: {messages: [{role: user, content: {$words: 1}}]}
    system: {messages: [{role: system, content: {$words: 100}}, {$use: question}]}
    tools: {$use: round}
  expect: &all-counted [accepted: [long, one, system, tools]]

- id: beside-a-large-one
  rule: count.repeatable
  says: Small requests that arrive beside a megabyte count as they did alone, and so does it.
  models: one
  tags: [large]
  races: 4
  let: {words: 160000}
  requests: *distinct
  expect: *all-counted
