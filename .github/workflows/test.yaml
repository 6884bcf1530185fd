name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  wheels:
    name: With no ROS install
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  jazzy:
    name: On Jazzy, with Nav2
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: docker build -f docker/Dockerfile -t evolife .
      - run: >
          docker run --rm evolife
          colcon test --return-code-on-test-failure --event-handlers console_direct+
