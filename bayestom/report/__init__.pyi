from .benchmark import benchmark_table as benchmark_table
from .benchmark import write_benchmark as write_benchmark
from .benchmark_figures import draw_audits as draw_audits
from .dialogue import draw_belief as draw_belief
from .explanation_page import write_report as write_report
from .posteriors import calibration_plot as calibration_plot
from .tables import Table as Table
from .timeline import draw_timeline as draw_timeline
