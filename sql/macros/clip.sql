-- A value kept within limits. Unlike least and greatest, this leaves NULL as it is.
create or replace macro $internal.clip(value, low, high) as
case when value < low then low when value > high then high else value end
