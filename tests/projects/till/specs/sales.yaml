tool: sales
formerly: [takings]
input: till.Day
files: ["*.day.txtpb"]
params:
  top:
    type: int | None
    default: 500
    doc: How many sales to keep.
  rate:
    type: float
    default: 1
  suffix:
    type: str
    default: ""
  noted:
    type: bool
    default: false
  items:
    type: list[str]
    default: []
  payment:
    type: Sale.Payment | None
    default: None
  since:
    type: datetime
    default: "1970-01-01"
  day:
    type: date | None
    default: None
  baseline:
    type: Day | None
    default: None
examples:
  monday: samples/monday.day.txtpb
  dearest:
    input: samples/monday.day.txtpb
    params:
      top: 1
      items: [tea, mug]
      baseline: samples/tuesday.day.txtpb

tables:
  sales:
    rows: >-
      for sale in msg.sales
      if not params.items or sale.item in params.items
      if params.payment is None or sale.payment == params.payment
      if sale.at >= params.since and (params.day is None or sale.at.date() == params.day)
    columns:
      item: sale.item + params.suffix
      price: sale.cents * params.rate / 100
      at: sale.at
      note:
        value: sale.note
        when: params.noted
      payment: sale.payment
    properties:
      shop: msg.shop
      top: params.top
    order_by: price desc
    limit: params.top
  first:
    use: first_sales(msg, params.top)
  changes:
    when: params.baseline is not None
    rows: for sale in msg.sales
    columns:
      item: sale.item
      cents:
        value: sale.cents - first(old.cents for old in params.baseline.sales if old.item == sale.item)
        formatted:
          text: "{sale.cents} now"

trace:
  events:
    rows: for sale in msg.sales
    pid: 1
    tid: 1
    name: sale.item + params.suffix
    start: sale.at.seconds

layouts:
  first_sales:
    args:
      day: Day
      count: int | None
    rows: for sale in day.sales
    columns:
      item: sale.item
    limit: count
