# The API leaves open how these are answered. Any 2xx or 4xx passes.

- id: json
  rule: errors.no-crash
  says: A body that is broken or odd JSON gets a count or a 4xx.
  models: one
  ordered: true
  pattern: survives
  each:
    empty: {raw: ""}
    cut-off: {raw: {$join: [{$use: opening}, '"Hel']}}
    not-json: {raw: Hello}
    trailing-text: {raw: {$join: [{$use: opening}, '"Hi"}]} and more']}}
    array: {raw: "[]"}
    "null": {raw: "null"}
    string: {raw: '"Hello"'}
    lone-surrogate: {raw: {$join: [{$use: opening}, '"\ud800"}]}']}}
    lone-surrogate-in-model: {raw: '{"model": "\ud800", "messages": [{"role": "user", "content": "Hi"}]}'}
    not-utf-8: {raw: {$join: [{$use: opening}, '"café"}]}']}, charset: latin-1}
    byte-order-mark: {raw: {$join: ["\uFEFF", {$use: opening}, '"Hi"}]}']}}
    huge-number: {raw: {$join: [{$use: opening}, '"Hi"}], "top_k": 1', {$repeat: {text: "0", times: 5000}}, "}"]}}
    not-a-number: {raw: {$join: [{$use: opening}, '"Hi"}], "temperature": NaN}']}}
    nested-deep: {raw: {$join: [{$use: opening}, '"Hi"}], "metadata": ', {$repeat: {text: "[", times: 3000}}, {$repeat: {text: "]", times: 3000}}, "}"]}}
  let:
    opening: {$join: ['{"model": ', {$json: {$model: published}}, ', "messages": [{"role": "user", "content": ']}
    charset: utf-8
    body: {$http: {raw: {$use: raw}, charset: {$use: charset}}}

- id: lone-surrogate-as-text
  rule: errors.no-crash
  says: A text that is half of a surrogate pair gets a count or a 4xx.
  endpoint: tokenize
  ordered: true
  pattern: survives
  let: {body: {$http: {raw: {$join: ['{"model": ', {$json: {$model: published}}, ', "text": "\ud800"}']}}}}

- id: conversation
  rule: errors.no-crash
  says: A conversation that a template may refuse gets an orderly answer.
  pattern: survives
  each:
    no-messages: {body: {messages: []}}
    only-empty: {body: {messages: [{role: user, content: ""}]}}
    only-system: {body: {messages: [{role: system, content: Be brief.}]}}
    only-assistant: {body: {messages: [{$use: reply}]}}
    result-without-call: {body: {messages: [{$use: question}, {$use: reply}, {$use: result}]}}
    call-without-result: {body: {$use: round, messages: [{$use: question}, {$use: calling}]}}
    empty-result: {body: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: ""}]}}

- id: arguments
  rule: errors.no-crash
  says: A call whose arguments are not a JSON object gets a count or a 4xx.
  endpoint: tokenize
  pattern: survives
  each:
    broken: {arguments: '{"harbour": '}
    empty: {arguments: ""}
    list: {arguments: "[1, 2]"}
  let:
    body:
      $use: round
      messages: [{$use: question}, {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$use: arguments}}}]}, {$use: result}]

- id: inner-type
  rule: errors.no-crash
  says: A body with a missing or mistyped part gets a count or a 4xx.
  models: one
  pattern: survives
  each:
    no-messages-field: {fields: {}}
    nulls: {fields: {$use: chat, text: null, tools: null, system: null}}
    null-messages: {fields: {messages: null}}
    null-model: {fields: {$use: chat, model: null}}
    message-string: {fields: {messages: [Hello]}}
    message-null: {fields: {messages: [null]}}
    batch-of-chats: {fields: {messages: [[{$use: question}], [{$use: question}]]}}
    no-role: {fields: {messages: [{content: Hello}]}}
    unknown-role: {fields: {messages: [{role: narrator, content: Hello}]}}
    content-number: {fields: {messages: [{role: user, content: 7}]}}
    content-object: {fields: {messages: [{role: user, content: {text: Hello}}]}}
    part-string: {fields: {messages: [{role: user, content: [Hello]}]}}
    part-without-type: {fields: {messages: [{role: user, content: [{text: Hello}]}]}}
    part-without-text: {fields: {messages: [{role: user, content: [{type: text}]}]}}
    part-text-number: {fields: {messages: [{role: user, content: [{type: text, text: 7}]}]}}
    unknown-part: {fields: {messages: [{role: user, content: [{type: hologram}]}]}}
    bare-image-parts: {fields: {messages: [{role: user, content: [{type: image}, {type: image_url}]}]}}
    bare-tool-blocks: {fields: {messages: [{$use: question}, {role: assistant, content: [{type: tool_use}], tool_calls: [{}]}]}}
    tool-string: {fields: {$use: chat, tools: [tide_table]}}
    tool-empty: {fields: {$use: chat, tools: [{}]}}
  let: {body: {$use: fields, $http: {verbatim: true}}}

- id: image
  rule: errors.no-crash
  says: An image that cannot be read gets a count or a 4xx.
  models: one
  tags: [images]
  pattern: survives
  each:
    not-base64: {url: "data:image/png;base64,%%%é"}
    not-an-image: {url: "data:image/png;base64,SGVsbG8sIHdvcmxk"}
    empty: {url: "data:image/png;base64,"}
    cut-png: {url: "data:image/png;base64,iVBORw0KGgoAAAANSUhE"}
    cut-jpeg: {url: "data:image/jpeg;base64,/9j/4AAQSkZJRgAB"}
    cut-webp: {url: "data:image/webp;base64,UklGRhoAAABXRUJQVlA4TA=="}
    other-media-type: {url: "data:image/png;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs="}
    other-scheme: {url: "ftp://images.invalid/harbour.png"}
  let: {body: {$use: image-turn, with: {image: {$image: {url: {$use: url}}}}}}

- id: header-beyond-ascii
  rule: errors.no-crash
  says: A key with letters beyond ASCII gets an orderly answer.
  models: one
  pattern: survives
  each:
    authorization: {headers: {authorization: Bearer clé}}
    x-api-key: {headers: {x-api-key: clé}}
  let: {body: {$use: chat, $http: {headers: {$use: headers}}}}
