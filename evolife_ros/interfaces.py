"""The ROS type of each method of each service. A request's fields are the method's arguments."""

import evolife_ros.action as action
import evolife_ros.srv as srv

PERCEPTION = {
    "look": srv.Look,
    "glance": srv.Notify,
    "localize": srv.Localize,
    "verify": srv.Verify,
    "look_for": srv.LookFor,
    "camera": srv.GetCamera,
}
WAYPOINTS = {
    "candidates": srv.GetCandidates,
    "route": srv.GetRoute,
    "room_to_move": srv.GetRoomToMove,
    "mark_obstacle": srv.MarkObstacle,
    "overview": srv.GetOverview,
}
MOTION = {"go_to": action.GoTo, "turn": action.Turn, "advance": action.Advance}
HELP = {"ask": srv.Ask, "withdraw": srv.Notify}
PLANNER = {"call": srv.CallTool}
MEMORY = {
    "note": srv.NoteSightings,
    "remember": srv.Remember,
    "keep_scene": srv.KeepScene,
    "tell": srv.Tell,
    "record": srv.RecordEvent,
    "mark_missing": srv.MarkMissing,
    "forget": srv.Forget,
    "keep_out": srv.KeepOut,
    "keep_private": srv.KeepOut,
    "somewhere_new": srv.Notify,
    "zones": srv.GetZones,
    "recall": srv.Recall,
    "news": srv.GetNews,
    "answers": srv.GetAnswers,
    "place": srv.GetPlace,
    "thing": srv.GetThing,
    "scene": srv.GetScene,
    "picture": srv.GetPicture,
    "you_are_here": srv.YouAreHere,
    "skills": srv.GetSkills,
    "skill_log": srv.GetSkillLog,
    "keep_skills": srv.KeepSkills,
    "note_skill_use": srv.NoteSkillUse,
}
SIMULATOR = {
    "set_doors_of": srv.SetDoor,
    "take_track": srv.TakeTrack,
    "take_contacts": srv.TakeContacts,
    "props": srv.GetProps,
    "move_object": srv.MoveObject,
}
PERSON = {"set_targets": srv.SetTargets}
