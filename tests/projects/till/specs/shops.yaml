tool: shops
input: list[till.Day]
params:
  least: int
examples:
  both:
    input: [samples/monday.day.txtpb, samples/tuesday.day.txtpb]
    params:
      least: 0

tables:
  items:
    rows: >-
      for item, cents in groups((sale.item, sale.cents) for day in msg for sale in day.sales)
      if sum(cents) >= params.least
    columns:
      item: item
      cents:
        value: sum(cents)
        total: sum
    compare:
      by: item
      values: cents
