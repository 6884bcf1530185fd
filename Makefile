PYTHON ?= python3
IN_ROS := standalone/env
ONE_THREAD := LP_NUM_THREADS=0 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1
IN_PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal
INSTALL := .venv/bin/uv pip install --quiet --compile-bytecode --python .venv/bin/python
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)
PACKAGE := CMakeLists.txt package.xml action config evolife evolife_ros launch maps msg scripts srv
SOURCES := $(shell find $(PACKAGE) standalone -type f -not -name '*.pyc')

# Runs the tests that $(1) selects. Those in $(2) keep time, so they get the computer to themselves.
ifdef ARGS
pytest = $(IN_ROS) pytest $(1) $(ARGS)
else
pytest = $(ONE_THREAD) $(IN_ROS) pytest $(1) --ignore $(2) $(IN_PARALLEL) && $(IN_ROS) pytest $(1) $(2)
endif

.PHONY: demo faults idle test test-gazebo test-models gazebo models lint build clean

demo: build  ## the two-day story on ROS 2 nodes
	@exec $(IN_ROS) python -m standalone.demo --out runs/demo $(ARGS)

faults: build  ## 100 seeded faults in the middle of tasks, on ROS 2 nodes
	@exec $(IN_ROS) python -m standalone.run_faults $(ARGS)

idle: build  ## what the nodes take of the computer between tasks
	@exec $(IN_ROS) python -m standalone.idle $(ARGS)

test: lint build  ## lint, types and tests
	@standalone/apt-packages chromium
	$(call pytest,,test/ros)

test-gazebo: build gazebo  ## the story in Gazebo, with no window
	$(IN_ROS) pytest -m gazebo $(ARGS)

test-models: build models .llama/done  ## real language, vision and speech models, on the CPU
	@standalone/apt-packages libasound2-plugins pulseaudio pulseaudio-utils
	$(call pytest,-m models,test/models/test_voice.py)

gazebo: .gazebo/done .venv/karto/done

models: .venv/models

lint: .venv/done
	.venv/bin/ruff check . scripts/node
	.venv/bin/ruff format --check . scripts/node
	.venv/bin/mypy
	.venv/bin/lint-imports

build: .build/done

clean:
	rm -rf .build .gazebo .llama .venv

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

# pip, unlike uv, takes a CPU build of PyTorch where it has been configured to.
.venv/models: .venv/done
	@standalone/apt-packages libportaudio2
	.venv/bin/pip install --quiet torch==2.13.0
	$(INSTALL) --no-compile-bytecode --editable '.[vision,speech,train]'
	@touch $@

.llama/done: standalone/llama | .venv/models
	@test -n "$(CONDA)" || { echo "llama.cpp comes from conda-forge. Install micromamba first." >&2; exit 2; }
	standalone/llama $(CONDA)
	@touch $@

# Its Python must be the one that the ROS wheels were installed for.
.gazebo/done: .venv/ros
	@test -n "$(CONDA)" || { echo "Gazebo comes from conda-forge. Install micromamba first." >&2; exit 2; }
	rm -rf .gazebo
	$(CONDA) create --yes --quiet --prefix "$(CURDIR)/.gazebo" --override-channels --channel conda-forge \
		python=$$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_python_version())') \
		gz-sim9 gz-transport14-python gz-msgs11-python
	@touch $@

# The scan matcher gets a Python of its own: it is under the GPL, and has no x86-64 wheel for 3.12.
.venv/karto/done: standalone/karto-requirements.txt | .gazebo/done
	rm -rf .venv/karto
	$(CONDA) create --yes --quiet --prefix "$(CURDIR)/.venv/karto" --override-channels --channel conda-forge python=3.11
	.venv/bin/uv pip install --quiet --python .venv/karto/bin/python --requirement $<
	@touch $@

# CMake refuses NumPy's headers from a .venv inside the package, so colcon gets a folder of links.
# Without MAKEFLAGS it compiles one file at a time whenever the load is high.
.build/done: .venv/done $(SOURCES)
	@echo "Building the ROS 2 package. The first time takes a few minutes."
	@mkdir -p .build/src && ln -sf $(addprefix ../../,$(PACKAGE)) .build/src
	@find .build -xtype l -delete  # links to files that have since been removed
	@MAKEFLAGS=-j$$(nproc) $(IN_ROS) colcon --log-level error --log-base .build/log build --merge-install --symlink-install \
		--base-paths .build/src standalone/nav2_msgs standalone/tf2_msgs \
		--build-base .build/build --install-base .build/install \
		--event-handlers desktop_notification- --cmake-args -DBUILD_TESTING=OFF -Wno-dev \
		--no-warn-unused-cli -DPython3_EXECUTABLE="$(CURDIR)/.venv/bin/python" \
		-DCMAKE_PROJECT_INCLUDE="$(CURDIR)/standalone/unity.cmake"
	@touch $@
