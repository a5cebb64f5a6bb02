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
