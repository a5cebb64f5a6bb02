- id: long-text
  rule: count.whole
  says: Each repeat of a sentence adds the same, from a page to a book.
  endpoint: tokenize
  let: &sentence
    body: {$use: bare-text}
    # 61 characters: a server that counts in round-sized pieces cuts it inside a word.
    sentence: " the morning ferry carried important letters across the water"
  requests: &growing
    ten: {$use: body, with: {passage: {$repeat: {text: {$use: sentence}, times: 10}}}}
    twenty: {$use: body, with: {passage: {$repeat: {text: {$use: sentence}, times: 20}}}}
    book: {$use: body, with: {passage: {$repeat: {text: {$use: sentence}, times: 6010}}}}
  expect: &in-proportion
    - adds: {from: ten, to: twenty, at_least: 50}
    - adds: {from: ten, to: book, like: [ten, twenty], times: 600}

- id: long
  rule: count.whole
  models: some
  says: Each repeat of a sentence adds the same, from a page to a book.
  each:
    user-turn: {body: {$use: user-turn}}
    system: {body: {messages: [{role: system, content: {$use: passage}}, {$use: question}]}}
    earlier-turn: {body: {messages: [{role: user, content: {$use: passage}}, {$use: reply}, {$use: follow-up}]}}
    result:
      body: {tools: [{$use: tool}], messages: [{$use: question}, {$use: calling}, {role: tool, tool_call_id: call00001, content: {$use: passage}}]}
  let: *sentence
  requests: *growing
  expect: *in-proportion

- id: end-of-a-long-turn
  rule: count.whole
  says: A long turn counts to its end.
  models: one
  pattern: counts
  let: {body: {messages: [{role: user, content: {$join: [{$words: 60000}, {$use: passage}]}}]}}

- id: long-in-tools
  rule: count.whole
  says: Each repeat of a sentence adds the same, in a description or an argument of any length.
  models: one
  each:
    description:
      body:
        tools: [{type: function, function: {name: tide_table, description: {$use: passage}, parameters: {$use: schema}}}]
        messages: [{$use: question}]
    argument:
      body:
        tools: [{$use: tool}]
        messages:
          - {$use: question}
          - {role: assistant, content: Here., tool_calls: [{$use: call, function: {name: tide_table, arguments: {$json: {harbour: {$use: passage}}}}}]}
          - {$use: result}
  let: *sentence
  requests: *growing
  expect: *in-proportion

- id: megabytes-of-text
  rule: count.whole
  says: Each repeat of a sentence adds the same, up to megabytes.
  endpoint: tokenize
  models: one
  tags: [large]
  let:
    # 64 characters: Moonshot's tokenizer cuts a text every 400,000, which then falls between two repeats.
    sentence: " the morning ferry carried important letters over the grey water"
  requests:
    ten: {text: {$repeat: {text: {$use: sentence}, times: 10}}}
    twenty: {text: {$repeat: {text: {$use: sentence}, times: 20}}}
    megabytes: {text: {$repeat: {text: {$use: sentence}, times: 60010}}}
  expect:
    - adds: {from: ten, to: twenty, at_least: 50}
    - adds: {from: ten, to: megabytes, like: [ten, twenty], times: 6000}

- id: past-a-million-tokens
  rule: count.whole
  says: No model's count stops at its context window. Letters and digits by turns are a token each.
  tags: [large]
  requests:
    chat: {messages: [{role: user, content: {$repeat: {text: a7, times: 560000}}}]}
  expect:
    - count: {of: chat, at_least: 1100000}

- id: text-past-a-million-tokens
  rule: count.whole
  says: The count of a text does not stop at the context window. Letters and digits by turns are a token each.
  endpoint: tokenize
  tags: [large]
  requests:
    text: {text: {$repeat: {text: a7, times: 560000}}}
  expect:
    - count: {of: text, at_least: 1100000}

- id: past-any-context-window
  rule: count.whole
  says: After more than two million tokens, more still count, at the start and at the end.
  models: one
  tags: [large]
  let: {bulk: {$repeat: {text: a7, times: 1100000}}}
  requests:
    bulk: {messages: [{role: user, content: {$use: bulk}}]}
    more-before: {messages: [{role: user, content: {$words: 900}}, {$use: reply}, {role: user, content: {$use: bulk}}]}
    more-after: {messages: [{role: user, content: {$join: [{$use: bulk}, {$words: 900}]}}]}
  expect:
    - count: {of: bulk, at_least: 2150000}
    - adds: {from: bulk, to: more-before, at_least: 450}
    - adds: {from: bulk, to: more-after, at_least: 450}

- id: many-turns
  rule: count.whole
  models: some
  says: Each further exchange adds the same, be it the third or the six hundredth.
  let: {body: {messages: [{$times: {count: {$use: count}, items: [{$use: question}, {$use: reply}]}}, {$use: follow-up}]}}
  requests:
    two: {$use: body, with: {count: 2}}
    three: {$use: body, with: {count: 3}}
    many: {$use: body, with: {count: 602}}
  expect:
    - adds: {from: two, to: three, at_least: 4}
    - adds: {from: two, to: many, like: [two, three], times: 600}

- id: among-many
  rule: count.whole
  models: some
  says: The first and the last of a long list count like any other.
  pattern: counts-once
  each:
    first-part: {body: {messages: [{role: user, content: [{$use: part}, {$use: parts}]}]}}
    last-part: {body: {messages: [{role: user, content: [{$use: parts}, {$use: part}]}]}}
    first-tool: {body: {tools: [{$use: described}, {$use: tools}], messages: [{$use: question}]}}
    last-tool: {body: {tools: [{$use: tools}, {$use: described}], messages: [{$use: question}]}}
    first-round: {body: {tools: [{$use: tool}], messages: [{$use: answered}, {$use: rounds}, {$use: follow-up}]}}
    last-round: {body: {tools: [{$use: tool}], messages: [{$use: rounds}, {$use: answered}, {$use: follow-up}]}}
  let:
    parts: {$times: {count: 300, items: [{type: text, text: {$join: ["Line ", {$use: index}, "."]}}]}}
    tools:
      $times:
        count: 150
        items: [{type: function, function: {name: {$join: [tool_, {$use: index}]}, description: One of many, parameters: {$use: schema}}}]
    described: {type: function, function: {name: tide_table, description: {$use: passage}, parameters: {$use: schema}}}
    id: {$join: [round0, {$use: index}]}
    rounds:
      $times:
        count: 40
        start: 100
        items:
          - {$use: question}
          - {$use: calling, tool_calls: [{$use: call, id: {$use: id}}]}
          - {$use: result, tool_call_id: {$use: id}}
          - {$use: reply}
    answered: {$times: {count: 1, items: [{$use: question}, {$use: calling}, {$use: result, content: {$use: passage}}, {$use: reply}]}}

- id: repeated-content
  rule: count.whole
  says: Parts that say the same all count.
  requests:
    one: {messages: [{role: user, content: [{$use: lead-part}]}]}
    fifty: {messages: [{role: user, content: [{$times: {count: 50, items: [{$use: lead-part}]}}]}]}
  expect:
    - adds: {from: one, to: fifty, at_least: 100}

- id: many-images
  rule: count.whole
  models: some
  says: Each of 120 images counts, though they are all the same.
  tags: [images]
  let: {body: {messages: [{role: user, content: [{$use: lead-part}, {$times: {count: 120, items: [{$image: {size: {$use: size}}}]}}]}]}}
  requests:
    small: {$use: body, with: {size: [28, 28]}}
    double: {$use: body, with: {size: [56, 28]}}
  expect:
    - adds: {from: small, to: double, exactly: 120}
