"""Reads a trace with Perfetto's own definitions, and prints its slices as JSON."""

import json
import pathlib
import sys

from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent

data = pathlib.Path(sys.argv[1]).read_bytes()
trace = Trace.FromString(data)
trace.DiscardUnknownFields()
assert trace.ByteSize() == len(data), "a field is unknown"

names, tracks, latest, slices = {}, {}, {}, []
for packet in trace.packet:
    names.update((entry.iid, entry.name) for entry in packet.interned_data.event_names)
    if packet.HasField("track_descriptor"):
        tracks[packet.track_descriptor.uuid] = packet.track_descriptor.name
    event = packet.track_event
    last = latest.get(event.track_uuid, {"end": 0})
    if event.type == TrackEvent.TYPE_SLICE_BEGIN:
        assert last["end"] <= packet.timestamp, "slices overlap"
        latest[event.track_uuid] = {
            "track": tracks[event.track_uuid],
            "name": names[event.name_iid],
            "begin": packet.timestamp,
            "from": list(event.flow_ids),
            "to": list(event.terminating_flow_ids),
        }
    elif event.type == TrackEvent.TYPE_SLICE_END:
        last["end"] = packet.timestamp
        slices.append(last)
json.dump(slices, sys.stdout)
