# A TurtleBot 4. All else is as in evolife.yaml.
#
# Its camera ships with depth off. In turtlebot4_bringup's oakd_pro.yaml or oakd_lite.yaml, set
# camera.i_pipeline_type to RGBD and rgb.i_publish_topic to true. Depth is then aligned with colour.
/**:
  ros__parameters:
    robot:
      radius: 0.175         # as in turtlebot4_navigation
      height: 0.38          # a little over the standard model's tower
    topics:
      # Over Wi-Fi, add /compressed to color and /compressedDepth to depth.
      color: oakd/rgb/image_raw
      camera_info: oakd/rgb/camera_info
      depth: oakd/stereo/image_raw
