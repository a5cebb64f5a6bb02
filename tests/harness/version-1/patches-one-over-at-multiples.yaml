version: 1
known_failures:
  - case: blocks/image
    reason: 'blocks.counted: what the case adds counts too much'
  - case: blocks/image-after-result
    reason: 'blocks.counted: what the case adds counts too much'
  - case: images/size
    reason: 'image.patches: what the case adds counts too little'
  - case: images/extreme-size
    reason: 'image.patches: what the case adds counts too little'
  - case: images/two-hundred-megapixels
    reason: 'image.patches: what the case adds counts too much'
  - case: images/place-in-a-result
    reason: 'image.patches: what the case adds counts too little'
  - case: images/documented-example
    reason: 'image.patches: what the case adds counts too little'
  - case: images/encoding
    reason: 'image.patches: what the case adds counts too little'
  - case: images/place
    reason: 'image.patches: what the case adds counts too little'
  - case: images/adds
    reason: 'image.adds-exactly: what the case adds counts too much'
  - case: images/url
    reason: 'image.url: linked must count as inline does'
  - case: images/similar-urls
    reason: 'image.url: linked must count as inline does'
  - case: properties/image-patches
    reason: 'image.patches: what the case adds counts too little'
  - case: roles/image-alone-is-not-empty
    reason: 'roles.empty: what the case adds counts too much'
  - case: whole/many-images
    reason: 'count.whole: what the case adds counts too much'
