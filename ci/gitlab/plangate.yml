# Include this from .gitlab-ci.yml, and set PLANGATE_SOURCE to what pip should install plangate
# from: a path, or git+URL@COMMIT. If `conform` is configured, install your project in before_script.
plangate:
  stage: test
  image: python:3.13
  script:
    - python -m pip install --quiet "${PLANGATE_SOURCE:?set it to the path or git URL of plangate}"
    - plangate --output-format junit --report plangate-report.html > plangate-junit.xml
  artifacts:
    when: always
    paths:
      - plangate-report.html
      - .plangate/traces
    reports:
      junit: plangate-junit.xml
