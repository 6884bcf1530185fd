"""The tools that planners call. Each is one typed function."""

from evolife.agent.tools import looking, moving, practising, remembering, talking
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
        moving.navigate_scene,
        remembering.recall,
        remembering.remember_place,
        remembering.remember_scene,
        remembering.remember_fact,
        remembering.correct_memory,
        remembering.forget,
        remembering.set_location,
        practising.run_skill,
        talking.ask_human,
        talking.stop,
    )
}
