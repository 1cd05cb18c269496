tool: subway
doc: When the trains of a New York subway feed will come.
input: transit_realtime.FeedMessage
files: ["*.gtfsrt"]
examples:
  two_trains: samples/two_trains.txtpb

tables:
  arrivals:
    doc: A train's coming call at a stop. At the start of its line it has no arrival.
    rows: for entity in msg.entity for call in entity.trip_update.stop_time_update
    let:
      trip: entity.trip_update.trip
      train: trip.Extensions[nyct_trip_descriptor]
      tracks: call.Extensions[nyct_stop_time_update]
      arrives: timestamp(call.arrival.time)
    columns:
      route: trip.route_id
      train: train.train_id
      direction: train.direction
      stop: call.stop_id
      arrives: arrives
      local_time: str(arrives.astimezone("America/New_York"))
      track: coalesce(tracks.actual_track, tracks.scheduled_track)
      delay_s:
        value: call.arrival.delay
        unit: s
    properties:
      as_of: timestamp(msg.header.timestamp)

  headways:
    doc: The waits between trains at a stop that two or more will reach, with the longest first.
    rows: >-
      for stop, times in groups((a.stop, a.arrives) for a in tables.arrivals if a.arrives)
      if len(times) > 1
    let:
      waits: (later - earlier for earlier, later in pairwise(sorted(times)))
    columns:
      stop: stop
      trains: len(times)
      median_s:
        value: median(waits)
        unit: s
      longest_s:
        value: max(waits)
        unit: s
        total: max
    order_by: longest_s desc
    chart:
      kind: bar
      x: stop
      y: [longest_s]
      top: 20
      title: The longest waits
