# Mine
model: &name a
hooks:
  before:
    - command: |
        check "it"
      timeout: 5
  after: [{command: *name}]
other: {}
