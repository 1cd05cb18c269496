tool: loans
doc: The desk's log of loans.
input: list[library.Loan]
reader: read_loans

tables:
  loans:
    rows: for total in running_totals(msg)
    columns:
      title: total.loan.title
      so_far: total.days
      fine: fine(total.loan.days // len(total.loan.title), rate=0.5)
