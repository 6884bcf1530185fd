PYTHON ?= python3
IN_ROS := standalone/env
INSTALL := .venv/bin/uv pip install --quiet --compile-bytecode --python .venv/bin/python
PACKAGE := CMakeLists.txt package.xml action config evolife evolife_ros launch maps msg scripts srv
SOURCES := $(shell find $(PACKAGE) standalone -type f -not -name '*.pyc')

.PHONY: demo test lint build clean

demo: build  ## the two-day story on ROS 2 nodes
	@exec $(IN_ROS) python -m standalone.demo --out runs/demo $(ARGS)

test: lint build  ## lint, types and tests
	$(IN_ROS) pytest $(ARGS)

lint: .venv/done
	.venv/bin/ruff check . scripts/node
	.venv/bin/ruff format --check . scripts/node
	.venv/bin/mypy
	.venv/bin/lint-imports

build: .build/done

clean:
	rm -rf .build .venv

.venv/ros: standalone/requirements.txt standalone/system-packages
	@standalone/system-packages $(PYTHON)
	rm -rf .venv .build
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet uv
	$(INSTALL) --requirement standalone/requirements.txt
	$(IN_ROS) python standalone/repair_wheels.py
	@touch $@

.venv/done: .venv/ros pyproject.toml setup.py
	$(INSTALL) --editable '.[dev]'
	@touch $@

# CMake refuses NumPy's headers from a .venv inside the package, so colcon gets a folder of links.
.build/done: .venv/done $(SOURCES)
	@echo "Building the ROS 2 package. The first time takes a few minutes."
	@mkdir -p .build/src && ln -sf $(addprefix ../../,$(PACKAGE)) .build/src
	@$(IN_ROS) colcon --log-level error --log-base .build/log build --merge-install --symlink-install \
		--base-paths .build/src standalone/nav2_msgs standalone/tf2_msgs \
		--build-base .build/build --install-base .build/install \
		--event-handlers desktop_notification- --cmake-args -DBUILD_TESTING=OFF -Wno-dev \
		--no-warn-unused-cli -DPython3_EXECUTABLE="$(CURDIR)/.venv/bin/python"
	@touch $@
