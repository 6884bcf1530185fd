# Build from the repository's root: docker build -f docker/Dockerfile -t evolife .
FROM ros:jazzy-ros-base
SHELL ["/bin/bash", "-c"]
WORKDIR /ws

# A robot can skip Gazebo and SLAM, which are most of the image.
ARG SKIP_KEYS=""
COPY package.xml src/evolife/
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libgomp1 python3-venv \
    && rosdep update --rosdistro jazzy \
    && rosdep install -y --from-paths src --ignore-src --skip-keys "$SKIP_KEYS" \
    && rm -rf /var/lib/apt/lists/*

# Jazzy's cv_bridge is built for NumPy 1.26.
COPY . src/evolife
RUN python3 -m venv --system-site-packages /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir "./src/evolife[meaning]" "numpy<2"
ENV PATH=/opt/venv/bin:$PATH VIRTUAL_ENV=/opt/venv
RUN . /opt/ros/jazzy/setup.bash \
    && colcon build --cmake-args -DPython3_EXECUTABLE=/opt/venv/bin/python3

ENTRYPOINT ["/ws/src/evolife/docker/entrypoint"]
CMD ["ros2", "launch", "evolife_ros", "sim.launch.py"]
# ros2 launch lets the nodes cancel Nav2's goal only on this signal.
STOPSIGNAL SIGINT
