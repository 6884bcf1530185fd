"""The tools that planners call. Each is one typed function."""

from evolife.agent.tools import looking, moving, remembering, talking
from evolife.agent.tools.tool import Tool

TOOLS = {
    function.__name__: Tool.of(function)
    for function in (
        looking.observe,
        looking.observe_panorama_candidates,
        looking.observe_map,
        looking.process_image,
        looking.localize_object,
        looking.verify_object,
        moving.navigate_candidate,
        moving.step,
        moving.navigate_pixel,
        moving.navigate_object,
        moving.navigate_place,
        remembering.remember_place,
        remembering.recall,
        talking.ask_human,
        talking.stop,
    )
}
