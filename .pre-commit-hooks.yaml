- id: plangate
  name: plangate
  description: Judges the commit that is being pushed.
  entry: plangate pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true  # or a warning on a push that passes is never seen
