"""The ROS type of each method of each service. A request's fields are the method's arguments."""

import evolife_ros.action as action
import evolife_ros.srv as srv

PERCEPTION = {"look": srv.Look, "localize": srv.Localize, "verify": srv.Verify}
WAYPOINTS = {
    "candidates": srv.GetCandidates,
    "route": srv.GetRoute,
    "room_to_move": srv.GetRoomToMove,
    "mark_obstacle": srv.MarkObstacle,
    "overview": srv.GetOverview,
}
MOTION = {"go_to": action.GoTo, "turn": action.Turn, "advance": action.Advance}
HELP = {"ask": srv.Ask}
MEMORY = {
    "note": srv.NoteSightings,
    "remember": srv.Remember,
    "record": srv.RecordExchange,
    "recall": srv.Recall,
    "place": srv.GetPlace,
    "picture": srv.GetPicture,
    "thing": srv.GetThing,
    "mark_missing": srv.MarkMissing,
}
SIMULATOR = {"set_doors_of": srv.SetDoor, "take_track": srv.TakeTrack}
PERSON = {"set_targets": srv.SetTargets}
