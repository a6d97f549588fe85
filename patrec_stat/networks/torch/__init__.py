"""The modules that import torch. Nothing imports them until a network is fitted."""
