# Requests and expectations that many cases share. A case names one as its `pattern`, and supplies the other names.

# The `passage` inside `body` is counted, and only once: 200 more words add there what they add to a user's turn.
# The first and last words stay, so that the tokens around the passage cannot change.
counts-once:
  requests:
    short: {$use: body, with: {passage: {$words: 20}}}
    long: {$use: body, with: {passage: {$words: 220}}}
    short-user-turn: {$use: user-turn, with: {passage: {$words: 20}}}
    long-user-turn: {$use: user-turn, with: {passage: {$words: 220}}}
  expect:
    - adds: {from: short, to: long, at_least: 100}
    - adds: {from: short, to: long, like: [short-user-turn, long-user-turn], near_miss: count.own-tokenizer}

# The `passage` inside `body` is counted. A template may print it more than once.
counts:
  requests:
    short: {$use: body, with: {passage: {$words: 20}}}
    long: {$use: body, with: {passage: {$words: 220}}}
  expect:
    - adds: {from: short, to: long, at_least: 100}

same:
  requests:
    plain: {$use: plain}
    variant: {$use: variant}
  expect:
    - equal: [plain, variant]

accepted:
  requests:
    request: {$use: body}
  expect:
    - accepted: [request]

refused:
  requests:
    request: {$use: body}
  expect:
    - refused: {of: request, as: {$use: error}}

# Any orderly answer will do, and the next request is still counted.
survives:
  requests:
    request: {$use: body}
    next: {$use: chat}
  expect:
    - survives: [request]
    - accepted: [next]

# An `image` of `size` in `body` weighs its patches: that many, less one, above an image of one patch in its place.
weighs:
  says: An image weighs ceil(width / 28) × ceil(height / 28), from its own size. Here it takes the place of one of 28 × 28.
  requests:
    one-patch: {$use: body, with: {image: {$image: {size: [28, 28]}}}}
    image: {$use: body, with: {image: {$image: {size: {$use: size}, encoding: {$use: encoding}, padding: {$use: padding}}}}}
  expect:
    - adds: {from: one-patch, to: image, exactly: {$patches: {size: {$use: size}, plus: -1}}}

# The `content` inside `body` is counted, and only once, as a string and as text parts.
in-every-form:
  requests:
    short-string: {$use: body, with: {content: {$words: 20}}}
    long-string: {$use: body, with: {content: {$words: 220}}}
    one-long-part: {$use: body, with: {content: [&long-part {type: text, text: {$words: 220}}]}}
    long-first-part: {$use: body, with: {content: [*long-part, {$use: lead-part}]}}
    long-last-part: {$use: body, with: {content: [{$use: lead-part}, {$use: lead-part}, *long-part]}}
  expect:
    - adds: {from: short-string, to: long-string, at_least: 100}
    - adds: {from: short-string, to: one-long-part, at_least: 100}
    - adds: {from: short-string, to: long-first-part, at_least: 100}
    - adds: {from: short-string, to: long-last-part, at_least: 100}
    - adds: {from: long-string, to: one-long-part, at_most: 100}
    - adds: {from: long-string, to: long-first-part, at_most: 100}
    - adds: {from: long-string, to: long-last-part, at_most: 100}

# The `passage` inside `body` is counted. It is measured against the `ordinary` body, which all variants share.
counts-though-unusual:
  requests:
    ordinary-and-short: {$use: ordinary, with: {passage: {$words: 20}}}
    unusual-and-long: {$use: body, with: {passage: {$words: 220}}}
  expect:
    - adds: {from: ordinary-and-short, to: unusual-and-long, at_least: 100}

# The `label` inside `body` is not rewritten. A template prints it up to three times, so putting `piece` into it adds
# nothing, or what that piece adds to the `user` turn as many times. Its ends stay, and so the tokens around it.
as-written:
  requests:
    short-label:
      $use: body
      with:
        label: &short start_finishing
        user: &short-user {role: user, content: {$join: [See, &short-word " start_finishing", *short-word, *short-word]}}
    long-label:
      $use: body
      with: {label: &long {$join: [start, {$use: piece}, _finishing]}, user: *short-user}
    once-in-the-user-turn:
      $use: body
      with: {label: *short, user: {role: user, content: {$join: [See, *short-word, *short-word, " ", *long]}}}
    twice-in-the-user-turn:
      $use: body
      with: {label: *short, user: {role: user, content: {$join: [See, *short-word, " ", *long, " ", *long]}}}
    three-times-in-the-user-turn:
      $use: body
      with: {label: *short, user: {role: user, content: {$join: [See, " ", *long, " ", *long, " ", *long]}}}
  expect:
    - among: {of: long-label, in: [short-label, once-in-the-user-turn, twice-in-the-user-turn, three-times-in-the-user-turn]}

# Each repeat of `unit` in the `passage` adds the same. `repeats` is 2 more than `further`.
in-proportion:
  requests:
    two-repeats: {$use: body, with: {passage: {$join: [Log, {$repeat: {text: {$use: unit}, times: 2}}, end.]}}}
    three-repeats: {$use: body, with: {passage: {$join: [Log, {$repeat: {text: {$use: unit}, times: 3}}, end.]}}}
    many-repeats: {$use: body, with: {passage: {$join: [Log, {$repeat: {text: {$use: unit}, times: {$use: repeats}}}, end.]}}}
  expect:
    - adds: {from: two-repeats, to: three-repeats, at_least: 1}
    - adds: {from: two-repeats, to: many-repeats, like: [two-repeats, three-repeats], times: {$use: further}}

# One conversation, written in the Chat Completions format, counts the same on the other endpoint.
on-both-endpoints:
  requests:
    tokenize: {$use: body}
    count_tokens: {$use: body, $http: {endpoint: count_tokens}}
  expect:
    - equal: [tokenize, count_tokens]
