from contextlib import closing

import numpy as np
import pytest
from worlds import flat

from evolife.errors import Failure, InputError
from evolife.geometry import Pose
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN
from evolife.sim.person import SimulatedPerson
from evolife.sim.simulator import Simulator


def drive(simulator, seconds):
    for _ in range(round(seconds * 10)):
        simulator.step(0.5, 0, 0.1)


def signs_read(start):
    with closing(Simulator(flat(start))) as simulator:
        return {d.text for d in simulator.labels(simulator.frame()) if d.label == "sign"}


def test_sensors_measure_from_where_the_robot_woke():
    with closing(Simulator(flat((2.3, 2, 0)))) as simulator:
        assert simulator.pose() == Pose()
        assert simulator.frame().depth[120, 160] == pytest.approx(2.0, abs=0.005)
        assert simulator.scan().ends[180] == pytest.approx((2.0, 0), abs=0.02)
        cells = simulator.map().at(np.array([[1.0, 0], [0, 2.56], [4.0, 0]]))
        assert cells.tolist() == [FREE, OCCUPIED, UNKNOWN]


def test_the_base_stops_against_furniture_and_shut_doors():
    with closing(Simulator(flat())) as simulator:
        drive(simulator, 10)
        assert simulator.true_pose.x == pytest.approx(4.3 - 0.18, abs=0.05)
    with closing(Simulator(flat((3.6, 3.5, 90)))) as simulator:
        simulator.set_doors_of("study", shut=True)
        drive(simulator, 4)
        assert 4.3 < simulator.true_pose.y < 4.42
        simulator.set_doors_of("study", shut=False)
        drive(simulator, 0.4)
        with pytest.raises(Failure, match="stands in the door"):
            simulator.set_doors_of("study", shut=True)


def test_a_start_inside_something_is_refused():
    with pytest.raises(InputError, match="does not fit"):
        Simulator(flat((4.6, 2, 0)))


def test_a_sign_is_read_only_from_near_by_and_outside():
    assert "Room 12" in signs_read((7.8, 6.4, -90))
    assert signs_read((12.2, 6.6, -160)) <= {""}
    assert signs_read((7.8, 2.8, 90)) == set()


def test_the_person_gives_directions_and_opens_a_door_when_asked():
    with closing(Simulator(flat((3.6, 5.8, 0)))) as simulator:
        person = SimulatedPerson(simulator)
        assert "bed" not in person.ask("Where is the spaceship?", 1)
        assert "room 12" in person.ask("Where is the bed?", 1)
        simulator.set_doors_of("study", shut=True)
        person.ask("Where is the study?", 1)
        assert simulator.shut
        person.ask("Could you open this door?", 1)
        assert not simulator.shut
