- id: plangate
  name: plangate
  description: Judges the commit that is being pushed.
  entry: plangate pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
