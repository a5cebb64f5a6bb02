# What real chat templates leave out or refuse. It matters only for a model whose template is not known.
#
# A `sign` is how a template with that trait answers. The target must answer so on every route, as no template can
# tell routes apart:
#   drops: BODY      the length of its passage does not change its count
#   keeps: BODY      it does
#   refuses: BODY    it gets 400 or 422
#   alike: [A, B]    the two count the same

# Lost or refused altogether, these fail the run until `rule` is declared not applicable.
# `feature` is a name from the package's spec/features.py.
losses:
  - feature: tools
    rule: tools.definitions
    body: &a-tool
      $use: chat
      tools: [{type: function, function: {name: tide_table, description: {$use: passage}, parameters: {$use: schema}}}]
  - feature: a tool call
    rule: tools.history
    body: &a-call
      messages:
        - {$use: question}
        - {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$json: {harbour: {$use: passage}}}}}]}
        - {$use: result}
  - feature: a tool result
    rule: tools.history
    body: {messages: [{$use: question}, {$use: calling}, {$use: result, content: {$use: passage}}]}

# A habit makes a warning of a failure that fits all that it gives:
#   effect     the count is `too low` (the default) or `too high`, or the request is `refused`
#   cases      the case is one of these
#   about      the failed comparison varies one of these features; a refused request holds one
#   beside     the request holds all of these
# `seen_in` names a template that has the habit: a file of the trl package, or one of the provider's models.
habits:
  - says: Some templates, such as Llama 3.1's, drop the text beside a tool call.
    seen_in: llama3_1
    about: [text beside a tool call]
    sign:
      drops: {$use: round, messages: [{$use: question}, &long-calling {$use: calling, content: {$use: passage}}, {$use: result}]}

  - says: Some templates, such as gpt-oss's, drop the text beside a tool call once a reply has followed.
    seen_in: gptoss
    about: [text beside a tool call]
    sign:
      drops: {$use: round, messages: [{$use: question}, *long-calling, {$use: result}, {$use: reply}, {$use: follow-up}]}
      keeps: &beside-the-first-call {$use: round, messages: [{$use: question}, *long-calling, {$use: result}]}

  - says: Some templates, such as DeepSeek-V3's, drop the text beside every tool call but the first.
    seen_in: deepseekv3
    about: [text beside a tool call]
    sign:
      drops:
        $use: round
        messages: [{$use: question}, {$use: calling, tool_calls: [{$use: other-call}]}, {$use: other-result}, *long-calling, {$use: result}]
      keeps: *beside-the-first-call

  - says: Some templates, such as gpt-oss's, print only the first call of a turn.
    seen_in: gptoss
    about: [several calls in one turn]
    sign:
      drops:
        $use: round
        messages:
          - {$use: question}
          - $use: calling
            tool_calls: [{$use: other-call}, {$use: call, function: {name: tide_table, arguments: {$json: {harbour: {$use: passage}}}}}]
          - {$use: other-result}
          - {$use: result}
      keeps: *a-call

  - says: Some templates, such as gpt-oss's, refuse a tool call with both text and reasoning beside it.
    seen_in: gptoss
    effect: refused
    beside: [text beside a tool call, earlier reasoning]
    sign:
      refuses: {$use: round, messages: [{$use: question}, {$use: calling, reasoning_content: The timetable will say.}, {$use: result}]}
      keeps:
        messages: [{$use: question}, {role: assistant, content: {$use: passage}, reasoning_content: The timetable will say.}, {$use: follow-up}]

  - says: Some templates, such as Kimi-K2.6's, print a call's id and not its name.
    seen_in: Kimi-K2.6-W4A16-AUTOROUND-REAP
    cases: [tools/call-name]
    sign:
      keeps:
        $use: round
        messages: [{$use: question}, {$use: calling, tool_calls: [{$use: call, id: {$use: passage}}]}, {$use: result}]

  - says: Some templates, such as Gemma 4's, write tools in a notation of their own, which lacks many schema keywords.
    seen_in: gemma4_v2
    cases:
      - keywords/*
      - tools/schema/anyOf
      - tools/schema/defs
      - tools/schema-details/default
      - tools/schema-details/pattern
      - tools/schema-beyond-typescript
    sign:
      drops:
        $use: chat-with-parameters
        with:
          parameters:
            type: object
            properties: {it: {type: string, title: {$use: passage}, const: {$use: passage}, examples: [{$use: passage}]}}
      keeps: *a-tool

  - says: Some templates, such as gpt-oss's, print a nested property without its description.
    seen_in: gptoss
    cases:
      - tools/schema/nested
      - tools/schema/deeply-nested
      - tools/schema/items
      - tools/schema-details/additionalProperties
      - names/nested-property
    sign:
      drops:
        $use: chat-with-parameters
        with: {parameters: {type: object, properties: {it: {type: object, properties: {note: {$use: described-string}}}}}}
      keeps:
        $use: chat-with-parameters
        with:
          parameters:
            type: object
            properties: {it: {type: object, properties: {$keyed: {key: {$use: passage}, value: {type: string}}}}}

  - says: Some templates, such as one of Qwen3-Coder's, print only `properties` and `required` from the top of a schema.
    seen_in: qwen3_coder_v2
    cases:
      - keywords/at-the-top
      - keywords/dialect
      - keywords/reference
      - keywords/reference-counts-once
      - keywords/beyond-typescript/required-empty
      - tools/schema/defs
    sign:
      drops:
        $use: chat-with-parameters
        with: {parameters: {$use: schema, description: {$use: passage}, $defs: {It: {$use: described-string}}}}
      keeps: *a-tool

  - says: Some templates, such as one of Gemma 4's, drop a property that is named `type`, or like some other keywords.
    seen_in: gemma4_v2
    cases:
      - content/property-named-like-a-keyword/type
      - content/property-named-like-a-keyword/description
      - names/property/properties
      - names/property/required
      - names/nested-property/schema-words
      - names/nested-property/more-schema-words
    sign:
      drops: {$use: chat-with-parameters, with: {parameters: {type: object, properties: {type: {$use: described-string}}}}}
      keeps: *a-tool

  - says: Some templates, such as one of Qwen3-Coder's, refuse a property whose schema is `true` or `false`.
    seen_in: qwen3_coder_v2
    effect: refused
    cases: [shapes/property/true, shapes/property/false]
    sign:
      refuses: {$use: chat-with-parameters, with: {parameters: {type: object, properties: {it: true}}}}
      keeps: *a-tool

  - says: Some templates, such as gpt-oss's, refuse a tool that has only a name.
    seen_in: gptoss
    effect: refused
    about: [a tool without a schema]
    sign:
      refuses: {$use: chat, tools: [{type: function, function: {name: now}}]}
      keeps: *a-tool

  - says: Some templates, such as Gemma 2's, refuse a system prompt.
    seen_in: gemma
    effect: refused
    about: [a system prompt, a developer message]
    sign:
      refuses: &system-prompt {messages: [&long-system {role: system, content: {$use: passage}}, {$use: question}]}

  - says: Some templates, such as Mistral Nemo's, drop the system prompt unless the last message is the user's.
    seen_in: mistral_nemo
    about: [a system prompt]
    beside: [a tool result]
    sign:
      drops: {$use: round, messages: [*long-system, {$use: question}, {$use: calling}, {$use: result}]}
      keeps: *system-prompt

  - says: Some templates, such as Qwen3-VL's, drop a system message that is not the first.
    seen_in: qwen3_vl
    cases: [roles/later-system]

  - says: Some templates, such as DeepSeek-R1-Distill's, keep only the last system message.
    seen_in: deepseek_r1_distill
    cases: [roles/first-of-two-systems]

  - says: Some templates, such as Mistral Medium 3.5's, have a long system prompt that the request's own replaces.
    seen_in: mistral_medium_3_5
    cases: [counts/nothing-lingers]
    about: [a system prompt]
    sign: {keeps: *system-prompt}

  - says: Some templates, such as Inkling's, make a message of each text part.
    seen_in: inkling
    effect: too high
    cases: [roles/parts-are-text]
    sign:
      alike:
        - messages: [{role: user, content: [{$use: lead-part}, {$use: lead-part}]}]
        - messages: [&lead {role: user, content: Look at this.}, *lead]
