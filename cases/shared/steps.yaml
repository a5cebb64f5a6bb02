# The simplest request that holds each feature, plainest first. After a refusal they show what the target can do.
# If one is refused too, it is the finding's evidence, and the first of its `rules` that failed is the rule broken.

a-text: {rules: [text.any], request: Hello there}
an-empty-text: {rules: [text.empty], request: ""}
a-blank-text: {rules: [text.any], request: " "}
a-chat: {rules: [roles.counted], request: {$use: chat}}
a-system-prompt: {rules: [system.forms, roles.counted], request: {messages: [{role: system, content: Be brief.}, {$use: question}]}}
a-developer-message: {rules: [roles.developer], request: {messages: [{role: developer, content: Be brief.}, {$use: question}]}}
a-history: {rules: [roles.counted], request: {messages: [{$use: question}, {$use: reply}, {$use: follow-up}]}}
a-text-part: {rules: [roles.counted], request: {messages: [{role: user, content: [{$use: lead-part}]}]}}
text-parts: {rules: [roles.counted], request: {messages: [{role: user, content: [{$use: lead-part}, {$use: lead-part}]}]}}
a-tool: {rules: [tools.definitions], request: {$use: chat, tools: [{$use: tool}]}}
a-tool-round: {rules: [tools.history], request: {messages: [{$use: question}, {$use: calling}, {$use: result}]}}
a-tool-round-with-tools: {rules: [tools.history], request: {$use: round}}
a-result-as-parts:
  rules: [tools.history, compat.real-body]
  request: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: [{$use: lead-part}]}]}
an-image: {rules: [image.patches], request: {$use: image-turn, with: {image: {$image: {size: [28, 28]}}}}}
an-image-by-url: {rules: [image.url], request: {$use: image-turn, with: {image: {$image: {url: "https://images.invalid/a.png"}}}}}
an-image-in-a-result: {rules: [image.patches], request: {$use: image-result, with: {image: {$image: {size: [28, 28]}}}}}
