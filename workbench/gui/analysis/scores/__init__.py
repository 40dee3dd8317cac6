"""The tabs Parser errors and Compare score a system's trees."""
